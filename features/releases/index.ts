import type { Feature } from "../../workers/feature/feature.ts";
import { draftRelease } from "./draft.ts";
import { publishRelease } from "./publish.ts";
import { listMerged, listReleases } from "./reads.ts";

/** Reads tags, Releases and what was merged between them, and drafts and publishes the next Release. */
export const releases: Feature = { tools: [listReleases, listMerged, draftRelease, publishRelease] };
