import type { Feature } from "../../workers/feature/feature.ts";
import { fetchUrl } from "./fetch.ts";

/** Reads web pages. */
export const web: Feature = {
  tools: [fetchUrl],
};
