import { z } from "zod";
import { asPlainText, type News, post } from "../../../../core/health/alert-news.ts";
import { clip } from "../../../../core/text.ts";
import { escaped } from "./markup.ts";
import type { Settings } from "./settings.ts";
import { userIdOf } from "./threads.ts";

/** Discord turns away a client that does not name itself in this form. */
const USER_AGENT = "DiscordBot (heddle, 1)";

export async function page({ apiUrl, token }: Settings, actor: string, news: News): Promise<void> {
  const call = (path: string, body: object) =>
    post(`${apiUrl}/v10${path}`, body, { authorization: `Bot ${token}`, "user-agent": USER_AGENT });
  const opened = await call("/users/@me/channels", { recipient_id: userIdOf(actor) });
  const { id } = z.object({ id: z.string() }).parse(JSON.parse(opened));
  const content = clip(escaped(asPlainText(news)), 2000);
  await call(`/channels/${id}/messages`, { content, allowed_mentions: { parse: [] } });
}
