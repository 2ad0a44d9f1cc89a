import { LRUCache } from "lru-cache";
import type { Wake } from "../database/wakes.ts";
import { MINUTE_MS } from "../time.ts";
import { laneOf } from "./leases.ts";

const HALF_LIFE_MS = MINUTE_MS;
/** BullMQ's lowest priority. */
const LAST = 2 ** 21 - 1;

/** Ranks each job behind those of Places that have lately asked for fewer, so that a flood waits behind itself. */
export function createRanking(): (wake: Wake) => number {
  const recent = new LRUCache<string, { jobs: number; at: number }>({ max: 10_000 });
  return (wake) => {
    const [key, now] = [`${laneOf(wake)} ${wake.placeId}`, Date.now()];
    const { jobs = 0, at = now } = recent.get(key) ?? {};
    const counted = jobs * 0.5 ** ((now - at) / HALF_LIFE_MS);
    recent.set(key, { jobs: counted + 1, at: now });
    return Math.min(Math.round(counted), LAST);
  };
}
