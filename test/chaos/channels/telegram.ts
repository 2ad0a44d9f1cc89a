import { FakeTelegram } from "../../support/telegram/index.ts";
import { type Entry, isDraft, many, overHttp, PEOPLE } from "./entry.ts";

const GROUPS = 120;

export const telegram: Entry = {
  name: "telegram",
  title: "Telegram",
  mayRepeat: true,
  trusted: "telegram:*",
  drafts: { idLike: "-%", beginsEmpty: true },
  tooMany: { ok: false, error_code: 429, description: "Too Many Requests", parameters: { retry_after: 2 } },
  route: overHttp("telegram", "TELEGRAM_API_URL"),
  cargoOf(url, body) {
    if (body.includes("Drafted") && url.endsWith("editMessageText")) return "edit";
    return isDraft(body) && url.endsWith("sendMessage") ? "draft" : undefined;
  },
  async start() {
    const fake = new FakeTelegram();
    await fake.up();
    const groups = many(GROUPS, () => fake.group());
    return {
      fake,
      async ask({ id, words, by, note }) {
        const group = groups[id % GROUPS];
        note(group, () => ({ shown: group.answers, removed: [] }));
        group.say(`@heddle_bot ${words}`, { by: { id: 2000 + PEOPLE.indexOf(by), is_bot: false, first_name: by } });
      },
      // Telegram keeps an update until a poll has confirmed it.
      waiting: () => fake.pending.length,
      answer: (id, text) => void groups[id].add({ from: fake.bot, text }),
      close: () => fake.down(),
    };
  },
};
