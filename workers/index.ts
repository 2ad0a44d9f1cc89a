import type { Worker } from "../core/queues/worker.ts";
import type { Services } from "../core/services.ts";
import { admissionWorker } from "./admission/worker.ts";
import { deliveryWorker } from "./delivery/worker.ts";
import { routerWorker } from "./router/worker.ts";
import { sessionWorker } from "./session/worker.ts";

/** In the order in which an Event meets them. */
export const createWorkers = (services: Services): Worker[] =>
  [admissionWorker, routerWorker, sessionWorker, deliveryWorker].map((create) => create(services));
