import { asPlainText, type News } from "../../../../core/health/alert-news.ts";
import { oneLine } from "../../../../core/text.ts";
import { SECOND_MS } from "../../../../core/time.ts";
import { accountOf } from "./oauth.ts";
import type { Settings } from "./settings.ts";
import { submit } from "./smtp.ts";
import { addressOf } from "./threads.ts";

export function page({ mailboxes: [mailbox] }: Settings, actor: string, news: News): Promise<unknown> {
  const subject = oneLine(asPlainText({ ...news, body: "" }), 150);
  const letter = { to: [addressOf(actor)], subject, text: asPlainText(news) };
  return submit(accountOf(mailbox), letter, AbortSignal.timeout(10 * SECOND_MS));
}
