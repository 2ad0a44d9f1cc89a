import { asPlainText, type News, post } from "../../../../core/health/alert-news.ts";
import type { Settings } from "./settings.ts";

export const page = ({ apiUrl, token }: Settings, actor: string, news: News) =>
  post(`${apiUrl}/bot${token}/sendMessage`, {
    chat_id: Number(actor.split(":")[1]),
    text: asPlainText(news),
    link_preview_options: { is_disabled: true },
  });
