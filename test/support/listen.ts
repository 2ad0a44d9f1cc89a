import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createRawServer } from "node:net";
import { TestRunner } from "vitest";

/** Outside a test, as in a benchmark, the caller cleans up. */
export const afterTest = (clean) => TestRunner.getCurrentTest()?.context.onTestFinished(clean);

/** Opens a server on loopback, until `close` or the end of the test. */
export async function onLoopback(server, wanted = 0) {
  await once(server.listen(wanted, "127.0.0.1"), "listening");
  const { port } = server.address();
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections?.());
  afterTest(() => void close());
  return { port, url: `http://127.0.0.1:${port}`, close };
}

export const listen = (handle, port?) => onLoopback(createServer(handle), port);

/** The same for bare TCP. */
export const listenRaw = (onSocket?) => onLoopback(createRawServer(onSocket));
