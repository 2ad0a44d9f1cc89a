import type { Feature } from "../../workers/feature/feature.ts";
import { codeTools } from "./tools.ts";

export { digestsOf, type Span, showFile, spansOf } from "./diffs/diff.ts";
export { isAsset, type LeftOut, leaveOut } from "./diffs/skip.ts";
export { repositoryTools } from "./tools.ts";
export { viewChange } from "./view-change.ts";

/** Reads repositories: their files, history and code search. */
export const code: Feature = {
  tools: codeTools,
};
