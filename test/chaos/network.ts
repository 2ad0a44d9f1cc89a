import { once } from "node:events";
import { Agent, createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { entryOf } from "./channels/index.ts";
import type { Machine } from "./fleet.ts";

/** A Channel's name, or `model`. */
export type Service = string;

/** A request of Heddle's: one that carries an answer, begins or edits a draft, opens an issue, or any other. */
export type Call = {
  machine: Machine;
  service: Service;
  carries?: "answer" | "draft" | "edit" | "issue";
  body: string;
};

/** What Heddle gets in place of the service's own reply. */
export type Interference = { status: number; headers?: object; body: string | Buffer } | "hang up" | undefined;

/** `arrives`: the service has not seen the call. `is done`: it has carried it out, and Heddle has yet to hear so. */
export type Moment = "arrives" | "is done";

type Tap = (moment: Moment, call: Call) => Interference | Promise<Interference>;

/** Not for an empty reply, which a client would then try to parse. */
const AS_JSON = { "content-type": "application/json" };

/** All that passes between Heddle and the fakes. Each machine has relays of its own, which tells whose a call is. */
export class Network {
  readonly taps = new Set<Tap>();
  readonly #agent = new Agent({ keepAlive: true, timeout: 30_000 });
  readonly #servers = [];
  #turn = 0;

  /** Returns the address to use in place of `url`. */
  async relay(machine: Machine, service: Service, url: string) {
    const { origin } = new URL(url);
    const own = await this.#listen(async (incoming, body, gone, response) => {
      const text = body.toString();
      const call = { machine, service, carries: cargoOf(service, incoming, text), body: text };
      const early = await this.tap("arrives", call);
      if (early) return early;
      const reply = await this.#forward(origin, incoming, body, gone, service === "model" ? response : undefined);
      if (service === "model") machine.served.modelCalls++;
      if (call.carries === "answer") machine.served.answers++;
      return (await this.tap("is done", call)) ?? reply;
    });
    return url.replace(origin, own);
  }

  /** A load balancer, which gives each webhook to the next machine that is up, and tries no other. */
  balance(machines: Machine[], patienceMs: number) {
    return this.#listen(async (incoming, body) => {
      const up = machines.filter(({ isUp }) => isUp);
      const machine = up[this.#turn++ % up.length];
      if (!machine) return { status: 503, body: "" };
      const reply = await this.#forward(machine.url, incoming, body, AbortSignal.timeout(patienceMs));
      if (reply.status < 300) machine.served.webhooks++;
      return reply;
    });
  }

  /** Shows a call to the faults. A relay for another protocol calls this at both moments. */
  async tap(moment: Moment, call: Call) {
    for (const tap of this.taps) {
      const interference = await tap(moment, call);
      if (interference) return interference;
    }
  }

  /** The words of a slow answer go to `early` as they come. The body is all that follows them. */
  async #forward(
    origin: string,
    { method, url, headers }: IncomingMessage,
    body: Buffer,
    signal: AbortSignal,
    early?: ServerResponse,
  ) {
    const sent = request(origin + url, { method, headers, agent: this.#agent, signal });
    const [reply] = await once(sent.on("error", () => {}).end(body), "response");
    const held: Buffer[] = [];
    for await (const chunk of reply) {
      held.push(chunk);
      const soFar = early && Buffer.concat(held).toString();
      if (!soFar || soFar.includes("Answered") || !(early.headersSent || soFar.includes("Drafted"))) continue;
      if (!early.headersSent) early.writeHead(reply.statusCode, reply.headers);
      early.write(Buffer.concat(held.splice(0)));
    }
    return { status: reply.statusCode, headers: reply.headers, body: Buffer.concat(held) };
  }

  async #listen(
    handle: (
      incoming: IncomingMessage,
      body: Buffer,
      gone: AbortSignal,
      response: ServerResponse,
    ) => Promise<Interference>,
  ) {
    async function respond(incoming: IncomingMessage, response: ServerResponse) {
      const gone = new AbortController();
      response.on("close", () => response.writableEnded || gone.abort());
      const reply = await handle(incoming, await buffer(incoming), gone.signal, response);
      if (reply === "hang up" || (response.headersSent && reply.status !== 200)) response.destroy();
      else if (response.headersSent) response.end(reply.body);
      else
        response.writeHead(reply.status, { ...(reply.body.length > 0 && AS_JSON), ...reply.headers }).end(reply.body);
    }
    const server = createServer({ keepAliveTimeout: 300_000 }, (incoming, response) => {
      respond(incoming, response).catch(() => response.destroy());
    });
    this.#servers.push(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${server.address().port}`;
  }

  close() {
    for (const server of this.#servers) server.close().closeAllConnections();
    this.#agent.destroy();
  }
}

function cargoOf(service: Service, { url }: IncomingMessage, body: string): Call["carries"] {
  if (service === "model") return undefined;
  return body.includes("Answered") ? "answer" : entryOf(service).cargoOf?.(url, body);
}
