import { z } from "zod";
import type { Environment } from "../../core/config/parse-settings.ts";
import { readSecret } from "../../core/config/secret.ts";
import { readSettings } from "../../core/config/settings.ts";
import { asChatText, asPlainText, type News, post } from "../../core/health/alert-news.ts";
import type { Log } from "../../core/logs/log.ts";
import type { Sealed } from "../../features/watchdog/rounds/saved-state.ts";
import { readSettings as readSlack } from "./channels/slack/settings.ts";
import { readSettings as readTelegram } from "./channels/telegram/settings.ts";
import { addedBy } from "./connections/catalogue.ts";
import { unseal } from "./connections/stored.ts";

type Send = (userId: string, news: News) => Promise<unknown>;

const slackAnswer = z.object({ ok: z.boolean(), error: z.string().optional(), channel: z.unknown().optional() });
const opened = z.object({ id: z.string() });

function slackPager(env: Environment): Send | undefined {
  const settings = readSlack(env);
  if (!settings) return;
  const { apiUrl, botToken } = settings;
  async function call(method: string, args: Record<string, string>) {
    const text = await post(`${apiUrl.replace(/\/+$/, "")}/${method}`, new URLSearchParams(args), {
      authorization: `Bearer ${botToken}`,
    });
    const answer = slackAnswer.parse(JSON.parse(text));
    if (!answer.ok) throw new Error(`Slack refused (${answer.error})`);
    return answer;
  }
  return async (userId, news) => {
    const { channel } = await call("conversations.open", { users: userId.toUpperCase() });
    await call("chat.postMessage", {
      channel: opened.parse(channel).id,
      text: asChatText(news),
      mrkdwn: "false",
      unfurl_links: "false",
      unfurl_media: "false",
    });
  };
}

function telegramPager(env: Environment): Send | undefined {
  const settings = readTelegram(env);
  if (!settings) return;
  return (userId, news) =>
    post(`${settings.apiUrl}/bot${settings.token}/sendMessage`, {
      chat_id: Number(userId),
      text: asPlainText(news),
      link_preview_options: { is_disabled: true },
    });
}

/** The environment, over the settings that were saved in the console. */
function withStored(env: Environment, stored: Sealed, log: Log): Environment {
  const added = Object.entries(stored).map(([name, text]) => {
    try {
      const values = unseal(readSecret(readSettings(env)), { name, sealed: Buffer.from(text, "base64") });
      return addedBy(env, name as keyof Sealed, values);
    } catch {
      log.warn(
        `The watchdog cannot page on ${name}, whose settings are encrypted. Give it the server's HEDDLE_SECRET_KEY.`,
      );
      return {};
    }
  });
  return Object.assign({}, env, ...added) as Environment;
}

/** Writes to admins by plain requests: no SDK, no database. Throws if all that it tried failed. */
export function createChatPager(given: Environment, stored: Sealed, log: Log) {
  const env = withStored(given, stored, log);
  const pagers: Record<string, Send | undefined> = { slack: slackPager(env), telegram: telegramPager(env) };
  return async (admins: string[], news: News): Promise<void> => {
    const tries = admins.flatMap((admin) => {
      const [channel = "", userId = ""] = admin.split(":");
      return pagers[channel]?.(userId, news) ?? [];
    });
    const failures = (await Promise.allSettled(tries)).filter((outcome) => outcome.status === "rejected");
    if (failures[0] && failures.length === tries.length) throw failures[0].reason;
    for (const { reason } of failures) log.warn({ err: reason as unknown }, "One admin could not be paged");
  };
}
