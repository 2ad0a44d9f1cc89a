import type { Feature } from "../../workers/feature/feature.ts";
import { erasureWorker } from "./worker.ts";

/** Erases forgotten and deleted words wherever they were copied. */
export const erasure: Feature = {
  workers: [erasureWorker],
};
