import { once } from "node:events";
import { createServer } from "node:http";
import { connect, isIP } from "node:net";
import { onTestFinished } from "vitest";

export const PUBLIC = "93.184.215.14";

export async function listen(handle) {
  const server = createServer((request, response) => void handle(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { port: server.address().port, url: `http://127.0.0.1:${server.address().port}`, close };
}

/** A network that reaches nothing: it notes each address that would be dialled, and connects to `handle` instead. */
export async function fakeWeb(handle, addressesOf = (_host) => [PUBLIC]) {
  const { port } = await listen(handle);
  const dialled = [];
  const connector =
    ({ lookup }) =>
    ({ hostname }, done) => {
      function dial(error, addresses) {
        if (error) return done(error, null);
        dialled.push(addresses[0].address);
        const socket = connect(port, "127.0.0.1", () => done(null, socket));
      }
      if (isIP(hostname)) dial(null, [{ address: hostname }]);
      else lookup(hostname, { all: true }, dial);
    };
  const resolve = async (host) => addressesOf(host).map((address) => ({ address, family: isIP(address) }));
  return { dialled, resolve, connector };
}
