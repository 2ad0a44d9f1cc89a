import type { IncomingMessage, ServerOptions, ServerResponse } from "node:http";
import ipaddr from "ipaddr.js";
import { LRUCache } from "lru-cache";
import { SECOND_MS } from "../time.ts";

type Rate = { burst: number; perSecond: number };

/** Each holds for one process. No webhook has one: GitHub never sends a refused one again by itself. */
export const RATES = {
  token: { burst: 5000, perSecond: 100 },
  adminToken: { burst: 20_000, perSecond: 2000 },
  sensor: { burst: 1000, perSecond: 100 },
  wrongSecret: { burst: 60, perSecond: 1 },
  signIn: { burst: 500, perSecond: 10 },
  upgrade: { burst: 500, perSecond: 10 },
} satisfies Record<string, Rate>;

/** For a request to arrive. An answer may take as long as it needs. */
export const TIME_LIMITS = {
  headersTimeout: 20 * SECOND_MS,
  requestTimeout: 60 * SECOND_MS,
  connectionsCheckingInterval: 2 * SECOND_MS,
} satisfies ServerOptions;

const MAX_KEYS = 10_000;
/** Many clients read no answer until they have sent everything. */
const LINGER_MS = 3 * SECOND_MS;

/** A token bucket for each key. Both functions give the seconds until there is room, which is 0 while there is. */
export function createLimiter({ burst, perSecond }: Rate) {
  const fullAt = new LRUCache<string, number>({ max: MAX_KEYS });
  const intervalMs = SECOND_MS / perSecond;
  const owedMs = (key: string) => Math.max(0, (fullAt.get(key) ?? 0) - performance.now());
  const wait = (key: string) => Math.max(0, Math.ceil((owedMs(key) - (burst - 1) * intervalMs) / SECOND_MS));
  return {
    wait,
    take(key: string): number {
      const seconds = wait(key);
      if (seconds === 0) fullAt.set(key, owedMs(key) + performance.now() + intervalMs);
      return seconds;
    },
  };
}

/** Only a peer on this machine or a private network is believed to be a proxy. An IPv6 network counts as one caller. */
export function addressOf({ socket, headers }: IncomingMessage): string {
  const parse = (text = "") => (ipaddr.isValid(text) ? ipaddr.process(text) : undefined);
  const peer = parse(socket.remoteAddress);
  const forwarded = String(headers["x-forwarded-for"]).split(",").at(-1)?.trim();
  const address = (peer?.range() === "unicast" ? undefined : parse(forwarded)) ?? peer;
  return address?.toByteArray().slice(0, 8).join(".") ?? "";
}

/** Node would otherwise read on, to its end, a body that has already been refused. */
export function dropRefusedBody(request: IncomingMessage, response: ServerResponse): void {
  const { socket } = request;
  response.once("finish", () => {
    if (!request.complete) setTimeout(() => request.complete || socket.destroy(), LINGER_MS).unref();
  });
}
