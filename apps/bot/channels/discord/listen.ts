import { isDeepStrictEqual } from "node:util";
import { GatewayDispatchEvents, type GatewayDispatchPayload, GatewayIntentBits as Intent } from "@discordjs/core";
import { backoffMs, MINUTE_MS, repeat, rest, SECOND_MS } from "../../../../core/time.ts";
import { catchUp } from "./catch-up.ts";
import { type Checkpoint, ensureCheckpoint, saveCheckpoint } from "./checkpoint.ts";
import type { Connection } from "./connection.ts";
import { Gateway } from "./gateway.ts";
import { CONTENT_FIX, NO_CONTENT } from "./identity.ts";
import { registerCommands } from "./interactions.ts";
import { Lanes } from "./lanes.ts";
import { jobFor } from "./normalise.ts";

const INTENTS = Intent.Guilds | Intent.GuildMessages | Intent.DirectMessages;
const SAVE_EVERY_MS = 250;
/** How far this machine's clock may be ahead of Discord's. What is read twice is stored once. */
const OVERLAP_MS = 10 * MINUTE_MS;
/** For this long, new messages wait for the missed ones that came before them. */
const CATCH_UP_PATIENCE_MS = 5 * SECOND_MS;

/** Hears the Gateway until the signal aborts. At the very first start, what was said before `startedAt` is left alone. */
export async function listen(connection: Connection, startedAt: number, signal: AbortSignal): Promise<void> {
  for (let failures = 1; !signal.aborted; failures++) {
    const ending = new AbortController();
    const end = () => ending.abort();
    signal.addEventListener("abort", end);
    try {
      await listenOnce(connection, startedAt, ending.signal);
    } catch (err) {
      // The next try begins with a request, whose refusal names the cause: the token, or an intent.
      connection.host.log.error({ err }, `Discord cannot be heard, and will be tried again. ${(err as Error).message}`);
      end();
      await rest(Math.min(backoffMs(failures), MINUTE_MS), signal);
    } finally {
      signal.removeEventListener("abort", end);
    }
  }
}

async function listenOnce(connection: Connection, startedAt: number, signal: AbortSignal): Promise<void> {
  const { settings, host, call, identity, servers } = connection;
  const self = await identity.learn();
  // Asking for an intent that is off would have the connection refused.
  if (!self.readsContent) host.log.warn(`${NO_CONTENT} ${CONTENT_FIX}`);
  const intents = INTENTS | (self.readsContent ? Intent.MessageContent : 0);
  let saved = await ensureCheckpoint(host, self.id, startedAt);
  let { heardAt } = saved;
  const { beganAt } = saved;
  const lanes = new Lanes(host, signal);
  let missed: Promise<unknown> | undefined;
  // Another process may have heard of changes since this one last looked.
  servers.forget();

  function onDispatch(payload: GatewayDispatchPayload): void {
    if (payload.t === GatewayDispatchEvents.Ready) {
      const since = new Date(Math.max(beganAt, heardAt - OVERLAP_MS));
      const caughtUp = lanes.add("missed", () => catchUp(connection, lanes, since));
      missed = Promise.race([caughtUp, rest(CATCH_UP_PATIENCE_MS, signal)]);
      heardAt = Date.now();
    }
    const job = jobFor(connection, payload);
    if (job) void lanes.add(job.lane, async () => Promise.resolve(job.cannotWait ?? missed).then(job.run));
  }

  const gateway = new Gateway({
    token: settings.token,
    intents,
    rest: await call(async (api) => api.rest),
    session: sessionIn(saved, intents),
    onDispatch,
    onCurrent: (at) => (heardAt = at),
  });

  /** What is noted is saved only once all that came before it is stored. */
  async function save(): Promise<void> {
    const { sessionId, resumeURL, sequence } = gateway.session ?? {};
    const now = { beganAt, heardAt, sessionId, resumeURL, sequence, intents };
    await lanes.done();
    if (signal.aborted || isDeepStrictEqual(now, saved)) return;
    await lanes.insist(() => saveCheckpoint(host, self.id, now));
    saved = now;
  }

  registerCommands(connection, self.appId).catch((err: unknown) =>
    host.log.warn({ err }, "Discord did not take the slash commands. They are offered again at the next start"),
  );
  await Promise.race([gateway.refused, repeat(SAVE_EVERY_MS, signal, save)]).finally(() => gateway.close());
}

/** A session keeps the intents that it began with. */
function sessionIn({ sessionId, resumeURL, sequence = 0, intents }: Checkpoint, wanted: number) {
  const isUsable = sessionId && resumeURL && intents === wanted;
  return isUsable ? { sessionId, resumeURL, sequence, shardId: 0, shardCount: 1 } : null;
}
