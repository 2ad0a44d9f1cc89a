import type { Feature } from "../../workers/feature/feature.ts";
import { draftRelease } from "./draft.ts";
import { listMerged, listReleases } from "./reads.ts";

/** Reads tags, Releases and what was merged between them, and drafts the next Release. */
export const releases: Feature = { tools: [listReleases, listMerged, draftRelease] };
