import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";

const { resolve } = createRequire(import.meta.url);

/** For a library's call that cannot be paused. `source` is that of a function of the library and the input. */
export async function runInWorkerThread<Result>(library: string, source: string, input: unknown, signal?: AbortSignal) {
  const script = `
    const { parentPort, workerData: { path, input } } = require("node:worker_threads");
    parentPort.postMessage((${source})(require(path), input));`;
  const worker = new Worker(script, { eval: true, workerData: { path: resolve(library), input }, execArgv: [] });
  try {
    const [result] = (await once(worker, "message", { signal })) as [Result];
    return result;
  } finally {
    await worker.terminate();
  }
}
