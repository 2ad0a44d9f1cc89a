import type { Feature } from "../../workers/feature/feature.ts";
import { startIndexing } from "./indexing.ts";
import { recallOperations } from "./operations.ts";
import { readChat } from "./read-chat.ts";
import { searchOperations } from "./search.ts";
import { indexArtifact } from "./sources.ts";
import { recallTool } from "./tool.ts";

export { catchUp } from "./catch-up.ts";
export { STOP_WORDS } from "./english.ts";
export { findHits, type RecallQuery } from "./recall.ts";
export { passageIn } from "./scope.ts";
export { hideSources, indexArtifact, indexSources, removeSources } from "./sources.ts";
export { spanOf, zoneOf } from "./span.ts";
export { termsOf, UNSPACED } from "./terms.ts";

/** Searches past conversations and work. */
export const recall = {
  tools: [recallTool, readChat],
  start: startIndexing,
  onArtifact: indexArtifact,
  operations: { recall: recallOperations, search: searchOperations },
} satisfies Feature;
