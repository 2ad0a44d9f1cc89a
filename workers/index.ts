import { PLUGIN_PREFIX } from "../core/plugins/tools.ts";
import type { Worker } from "../core/queues/worker.ts";
import type { Services } from "../core/services.ts";
import { admissionWorker } from "./admission/worker.ts";
import { alertWorker } from "./alert/worker.ts";
import { coderWorker } from "./coder/worker.ts";
import { deliveryWorker } from "./delivery/worker.ts";
import { erasureWorker } from "./erasure/worker.ts";
import { museWorker } from "./muse/worker.ts";
import { routerTools } from "./router/tools.ts";
import { routerWorker } from "./router/worker.ts";
import { scheduleWorker } from "./schedule/worker.ts";
import { sessionWorker } from "./session/worker.ts";
import { taskWorker } from "./task/worker.ts";
import { SESSION_TOOLS } from "./tools/index.ts";

/** In the order in which an Event meets them. */
export const createWorkers = (services: Services): Worker[] =>
  [
    admissionWorker,
    routerWorker,
    sessionWorker,
    coderWorker,
    deliveryWorker,
    scheduleWorker,
    taskWorker,
    alertWorker,
    museWorker,
    erasureWorker,
  ].map((create) => create(services));

/** The pattern may be named where no plugin is installed. */
export const TOOL_NAMES = [...[...routerTools, ...SESSION_TOOLS].map(({ name }) => name), `${PLUGIN_PREFIX}*`];
