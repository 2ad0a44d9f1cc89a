import { setTimeout as sleep } from "node:timers/promises";
import { recognise } from "../../core/people/logins.ts";
import type { Services } from "../../core/services.ts";
import { inBackground, MINUTE_MS, SECOND_MS } from "../../core/time.ts";

const LOOK_EVERY_MS = 2 * SECOND_MS;

/** An admin who never writes on GitHub would leave their login to the first who does, so its Channel is asked. */
export async function bindUnseen({ store, channels }: Services): Promise<void> {
  const { db } = store;
  for (const { login } of await db.read<{ login: string }>`SELECT login FROM "Binding" WHERE "isOpen"`) {
    const channel = channels.get(login.split(":")[0] ?? "");
    if (!channel?.findAccount) continue;
    const place = await db.place.findFirst({ where: { channel: channel.name, joined: true } });
    if (!place) continue;
    const account = await channel.findAccount(login, place);
    if (account) await recognise(store, [account]);
    // A login that nobody has is there for anyone to take.
    await db.binding.updateMany({ where: { login, isOpen: true }, data: { isOpen: false } });
  }
}

/** Returns a function that stops it. */
export function startBinding(services: Services): () => Promise<void> {
  return inBackground(async (signal) => {
    for (let waitMs = LOOK_EVERY_MS; await sleep(waitMs, true, { signal }).catch(() => false); ) {
      try {
        await bindUnseen(services);
        waitMs = LOOK_EVERY_MS;
      } catch (err) {
        services.log.debug({ err }, "Could not look up the logins that are named");
        waitMs = MINUTE_MS;
      }
    }
  });
}
