import type { WebhookInfo } from "grammy/types";
import { attempt, type Check, fail, ok, warn } from "../../../../core/health/check.ts";
import { SECOND_MS } from "../../../../core/time.ts";
import { createCall } from "./api.ts";
import { WEBHOOK_PATH } from "./register.ts";
import type { Settings } from "./settings.ts";

const TIMEOUT_MS = 10 * SECOND_MS;

const PRIVACY_FIX =
  "Send /setprivacy to @BotFather and choose Disable, then remove the bot from each group and add it again. " +
  "Or make it an admin of each group.";
const POLL_INSTEAD = "unset TELEGRAM_WEBHOOK_SECRET to poll";

/** It never calls `getUpdates`, which would cut off a running Heddle's poll. */
export async function check(settings: Settings, publicUrl?: string): Promise<Check[]> {
  const call = createCall(settings);
  return attempt("token", async () => {
    const me = await call("getMe", undefined, AbortSignal.timeout(TIMEOUT_MS));
    const webhook = await call("getWebhookInfo", undefined, AbortSignal.timeout(TIMEOUT_MS));
    return [
      ok("token", `Signed in as @${me.username}.`),
      me.can_read_all_group_messages
        ? ok("privacy", "Privacy mode is off, so it hears mentions in groups.")
        : warn(
            "privacy",
            "Privacy mode is on: in a group it hears replies and commands that name it, and may miss mentions.",
            PRIVACY_FIX,
          ),
      ...(me.can_join_groups
        ? []
        : [warn("groups", "It cannot be added to groups.", "Send /setjoingroups to @BotFather.")]),
      settings.webhookSecret ? checkWebhook(webhook, publicUrl) : checkPolling(webhook),
    ];
  });
}

/** Another program's address may hold a secret in its path. */
const hostOf = (url: string) => (URL.canParse(url) ? new URL(url).host : "another address");

function checkPolling({ url }: WebhookInfo): Check {
  if (!url) return ok("webhook", "No webhook is set, so Heddle can poll.");
  return fail(
    "webhook",
    `A webhook at ${hostOf(url)} takes this bot's updates, so Heddle cannot poll.`,
    "Give Heddle a bot of its own, or: curl https://api.telegram.org/bot$TELEGRAM_BOT_TOKEN/deleteWebhook",
  );
}

function checkWebhook(info: WebhookInfo, publicUrl?: string): Check {
  const { url, pending_update_count: waiting, last_error_message: error } = info;
  const right = publicUrl && publicUrl + WEBHOOK_PATH;
  if (!url && !right) return fail("webhook", "No webhook is set.", `Set HEDDLE_PUBLIC_URL, or ${POLL_INSTEAD}.`);
  if (!url || (right && url !== right)) {
    const fix = `Start Heddle, which registers ${right}. That must be https, on port 443, 80, 88 or 8443.`;
    return warn("webhook", url ? `The webhook is another one, at ${hostOf(url)}.` : "No webhook is set yet.", fix);
  }
  // Telegram keeps its last error long after it has passed.
  if (!error || waiting === 0) return ok("webhook", `Updates go to ${right ?? hostOf(url)}.`);
  const fix = /\b401\b/.test(error)
    ? "Restart Heddle, which tells Telegram of TELEGRAM_WEBHOOK_SECRET."
    : `Heddle must be running, and reached from the internet with a valid certificate. Or ${POLL_INSTEAD}.`;
  return fail("webhook", `Updates are waiting (${waiting}). Telegram's last try failed: ${error}.`, fix);
}
