import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { createServer, request as forward, type IncomingMessage } from "node:http";
import { connect, type Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { isPublic } from "../../core/addresses.ts";
import { matchesName } from "../../policies/patterns.ts";

/** The way out. */
export type Network = { resolve(host: string): Promise<string[]>; dial(address: string, port: number): Socket };

export const REAL_NETWORK: Network = {
  resolve: async (host) => (await lookup(host, { all: true, verbatim: false })).map(({ address }) => address),
  dial: (host, port) => connect({ host, port }),
};

const WEB_PORTS = [80, 443];
const MAX_REFUSALS = 10;

/** An HTTP proxy on a Unix socket, which is all of the network that a sandbox gets. `refusals` says what it turned away. */
export async function startProxy(path: string, hosts: string[], network: Network) {
  const refusals = new Set<string>();
  const sockets = new Set<Duplex>();
  const track = <Stream extends Duplex>(socket: Stream) => {
    sockets.add(socket.on("error", () => socket.destroy()).on("close", () => sockets.delete(socket)));
    return socket;
  };

  async function open(url: string): Promise<Socket> {
    const { hostname, port: given } = new URL(url);
    const [host, port] = [hostname.replace(/^\[|]$/g, ""), Number(given || 80)];
    const exact = hosts.filter((each) => each.includes(":"));
    const isListed =
      matchesName(exact, [`${host}:${port}`]) || (WEB_PORTS.includes(port) && matchesName(hosts, [host]));
    if (!isListed) throw new Error(`${host}:${port} is not among the hosts that the policy lists`);
    const addresses = await network.resolve(host);
    const [address] = addresses;
    if (!address || !addresses.every(isPublic)) throw new Error(`${host} is at a private address`);
    // The address that was checked is the one dialled, so a second answer from DNS changes nothing.
    const socket = track(network.dial(address, port));
    await once(socket, "connect");
    return socket;
  }

  function refuse(socket: Duplex, { message }: Error): void {
    if (refusals.size < MAX_REFUSALS) refusals.add(message);
    socket.end(`HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\n${message}\n`);
  }

  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    const { url = "", method, headers } = request;
    open(url)
      .then((socket) => {
        const { pathname, search, host } = new URL(url);
        const onward = {
          method,
          path: pathname + search,
          headers: { ...headers, host },
          createConnection: () => socket,
        };
        const outgoing = forward(onward, (answer) =>
          pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => socket.destroy()),
        );
        request.pipe(outgoing.on("error", () => response.destroy()));
      })
      .catch((error: Error) => refuse(request.socket, error));
  });
  server.on("connection", track).on("connect", ({ url }: IncomingMessage, client: Duplex, head: Buffer) => {
    open(`http://${url}`).then(
      (socket) => {
        client.write("HTTP/1.1 200 Connected\r\n\r\n");
        socket.write(head);
        pipeline(client, socket, client, () => {});
      },
      (error: Error) => refuse(client, error),
    );
  });
  server.maxConnections = 256;
  await once(server.listen(path), "listening");

  return {
    refusals,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
