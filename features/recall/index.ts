import type { Feature } from "../../workers/feature/feature.ts";
import { startIndexing } from "./indexing.ts";
import { recallTool } from "./tool.ts";

/** Searches past conversations and work. */
export const recall: Feature = {
  tools: [recallTool],
  start: startIndexing,
};
