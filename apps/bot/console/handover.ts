import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createRequire } from "node:module";
import type { AuthOptions } from "next-auth";
import type { Handler } from "../../../core/http/handler.ts";
import type { Log } from "../../../core/logs/log.ts";
import { packagePath } from "../../../core/package-path.ts";
import type { ChannelDefinition } from "../channels/definition.ts";
import { CHANNELS } from "../channels/index.ts";
import { confineRejections } from "./rejections.ts";
import type { serviceFor } from "./service.ts";

/** All that a page knows of its request. */
export type Handover = { url: URL; nonce: string; auth: AuthOptions; signedIn?: ReturnType<typeof serviceFor> };

/** Next's bundles share no module with the server, so a request's header names its entry in this global. */
export type Visits = {
  heddleVisits?: Map<string, Handover>;
  heddleChannels?: Pick<ChannelDefinition, "name" | "title" | "icon">[];
};

type Next = (options: object) => { prepare(): Promise<void>; getRequestHandler(): Handler };

const SWITCHES = {
  // The build has no files for any other mode.
  NODE_ENV: "production",
  NEXT_TELEMETRY_DISABLED: "1",
  // Its spans of `fetch` would hold whole addresses, and Telegram's have the token in them.
  NEXT_OTEL_FETCH_DISABLED: "1",
  // Only prerendering needs this, and it patches `process`.
  NEXT_UNHANDLED_REJECTION_FILTER: "disabled",
  // The forwarded host that next-auth reads is the one that the console has settled on.
  AUTH_TRUST_HOST: "1",
};

const visits = new Map<string, Handover>();
let loading: Promise<Handler> | undefined;
let confine: ReturnType<typeof confineRejections> | undefined;

async function loadNext(log: Log): Promise<Handler> {
  Object.assign(globalThis, { heddleVisits: visits, heddleChannels: CHANNELS } satisfies Visits);
  // The build holds its own copy of Next, which takes its settings as Next's standalone server gives them.
  const require = createRequire(packagePath("apps/web/.next/package.json"));
  const { config } = require("./required-server-files.json") as { config: object };
  Object.assign(process.env, SWITCHES, { __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify(config) });
  const confined = (confine ??= confineRejections(log));
  const next = require("next") as Next;
  // Without a server of its own to listen to, Next would take the Runners' WebSockets.
  const app = next({ dir: packagePath("apps/web"), quiet: true, httpServer: createServer() });
  await confined(() => app.prepare());
  const handle = app.getRequestHandler();
  return (request, response) => confined(() => handle(request, response));
}

/** Next is loaded by the first request for a page, once for the whole process. */
export async function handOver(
  request: IncomingMessage,
  response: ServerResponse,
  handover: Handover,
  log: Log,
): Promise<void> {
  loading ??= loadNext(log).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  const handle = await loading;
  const id = randomUUID();
  request.headers["x-heddle-visit"] = id;
  visits.set(id, handover);
  await handle(request, response).finally(() => visits.delete(id));
}
