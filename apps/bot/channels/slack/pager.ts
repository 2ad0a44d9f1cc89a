import { z } from "zod";
import { asChatText, type News, post } from "../../../../core/health/alert-news.ts";
import type { Settings } from "./settings.ts";
import { userIdOf } from "./threads.ts";

const answer = z.object({ ok: z.boolean(), error: z.string().optional(), channel: z.unknown().optional() });
const opened = z.object({ id: z.string() });

export async function page({ apiUrl, botToken }: Settings, actor: string, news: News): Promise<void> {
  async function call(method: string, args: Record<string, string>) {
    const headers = { authorization: `Bearer ${botToken}` };
    const text = await post(`${apiUrl.replace(/\/+$/, "")}/${method}`, new URLSearchParams(args), headers);
    const { ok, error, channel } = answer.parse(JSON.parse(text));
    if (!ok) throw new Error(`Slack refused (${error})`);
    return channel;
  }
  const channel = opened.parse(await call("conversations.open", { users: userIdOf(actor) })).id;
  const plain = { mrkdwn: "false", unfurl_links: "false", unfurl_media: "false" };
  await call("chat.postMessage", { channel, text: asChatText(news), ...plain });
}
