import { connect, isIP } from "node:net";
import { listen } from "./listen.ts";

export const PUBLIC = "93.184.215.14";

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
