import { once } from "node:events";
import { createServer } from "node:net";

/** A loopback port that was free a moment ago. Where a server can take port 0, that is steadier. */
export async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
