import type { Feature } from "../../workers/feature/feature.ts";
import { createSensors } from "./route.ts";
import { postReading } from "./sensors.ts";

export { storeReading, threadOfSensor } from "./sensors.ts";

/** Takes alerts and other programs' news into Threads. */
export const sensors: Feature = {
  onEvent: ({ services, tx, thread, event }, decision) =>
    postReading(tx, services.live.policy, thread, event, decision),
  serve: (server) => ({ routes: { "/sensors": createSensors(server) } }),
  cli: { "Connect people and programs:": { sensor: () => import("./cli.ts") } },
};
