import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { backOff, type Call } from "./api.ts";
import { Refusal } from "./errors.ts";
import { MENU } from "./mention.ts";
import { UPDATES } from "./payloads.ts";

export const WEBHOOK_PATH = "/telegram/webhook";

const NO_ADDRESS =
  "TELEGRAM_WEBHOOK_SECRET is set and HEDDLE_PUBLIC_URL is not, so no webhook was registered. Set HEDDLE_PUBLIC_URL, " +
  "or remove the secret to use long polling, or register it yourself: " +
  `curl https://api.telegram.org/bot$TELEGRAM_BOT_TOKEN/setWebhook -d url=https://YOUR-SERVER${WEBHOOK_PATH} ` +
  "-d secret_token=$TELEGRAM_WEBHOOK_SECRET -d max_connections=1";
const BAD_ADDRESS =
  "Telegram did not take the webhook. HEDDLE_PUBLIC_URL must be a public https address on port 443, 80, 88 or 8443. " +
  "Or remove TELEGRAM_WEBHOOK_SECRET to use long polling";

/** Tells Telegram of the command menu and of the webhook, if there is one, waiting out any outage. Never throws. */
export async function register(call: Call, host: ChannelHost, secret: string | undefined, signal: AbortSignal) {
  async function persist(ifRefused: string, step: () => Promise<unknown>): Promise<void> {
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        await step();
        return;
      } catch (err) {
        if (err instanceof Refusal) return host.log.error({ err }, ifRefused);
        await backOff(err, failures, signal);
      }
    }
  }

  if (secret && !host.publicUrl) host.log.warn(NO_ADDRESS);
  if (secret && host.publicUrl) {
    await persist(BAD_ADDRESS, async () => {
      await host.save("webhook", { isOurs: true });
      // One connection keeps updates in order.
      const options = { secret_token: secret, allowed_updates: UPDATES, max_connections: 1 };
      await call("setWebhook", { url: `${host.publicUrl}${WEBHOOK_PATH}`, ...options }, signal);
    });
  }
  await persist("Telegram did not take the command menu", () => call("setMyCommands", { commands: MENU }, signal));
}

/** A webhook bars polling. Only one that this Heddle set is removed: another may be a live server's. */
export async function withdrawWebhook(call: Call, host: ChannelHost, signal: AbortSignal): Promise<void> {
  if (!z.object({ isOurs: z.literal(true) }).safeParse(await host.load("webhook")).success) return;
  await call("deleteWebhook", {}, signal);
  await host.save("webhook", { isOurs: false });
}
