import { join } from "node:path";
import type { Settings } from "../config/settings.ts";
import { json } from "../database/statements.ts";
import type { Store } from "../database/store.ts";
import { withActors } from "../events/authors.ts";
import { createIntake } from "../events/bursts.ts";
import { type Grammar, withCommand } from "../events/commands.ts";
import type { IncomingEvent } from "../events/event.ts";
import { type OnStored, receive } from "../events/intake.ts";
import { masked } from "../events/pasted.ts";
import type { Log } from "../logs/log.ts";
import { identityOf, recognise } from "../people/logins.ts";
import { joinPlace, leavePlaces } from "../places/places.ts";
import { runAlone } from "../queues/run-alone.ts";
import { redactShapes } from "../secrets/redact.ts";
import type { ChannelHost } from "./channel.ts";

export function createChannelHost(
  channel: string,
  { home, publicUrl }: Settings,
  store: Store,
  log: Log,
  redact = redactShapes,
  grammar: Grammar = {},
  onStored?: OnStored,
): ChannelHost {
  const { db } = store;
  const intake = createIntake(store, log, onStored);
  const mask = (events: IncomingEvent[]) => events.map((event) => withCommand(grammar, masked(event, redact)));
  const own = (key: string) => `${channel}:${key}`;
  return {
    log: log.child({ channel }),
    publicUrl,
    cacheFolder: join(home, "cache", channel),
    receive: (events) => intake(mask(events)),
    async import(events) {
      await receive(store, log, await withActors(store, mask(events)), { onStored, ignoredAs: "history" });
    },
    runAlone: (name, work) => runAlone(db, log, `${channel}:${name}`, work),
    async join(places) {
      for (const place of places) await joinPlace(db, place);
    },
    leave: (address) => leavePlaces(db, channel, address),
    recognise: async (account) => (await recognise(store, [account]))(account),
    identityOf: (actor) => identityOf(db, actor),
    load: async (key) =>
      (await db.read<{ value: unknown }>`SELECT value FROM "ChannelState" WHERE key = ${own(key)}`)[0]?.value,
    async save(key, value) {
      await db.write`
        INSERT INTO "ChannelState" (key, value) VALUES (${own(key)}, ${json(value)})
        ON CONFLICT (key) DO UPDATE SET value = excluded.value`;
    },
  };
}
