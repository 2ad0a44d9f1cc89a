import { GRACE } from "../../support/telegram/chat.ts";
import { startTelegram } from "../../support/telegram/index.ts";

export async function drive() {
  const telegram = await startTelegram();
  const [group, dm] = [telegram.group(), telegram.dm()];
  // A bot cannot write first.
  dm.say("/start");
  return {
    env: telegram.env,
    refused: { TELEGRAM_BOT_TOKEN: "4242:revoked" },
    delivered: () => telegram.delivered(),
    dm: () => dm.answers,
    thread: () => ({
      ask(text) {
        const message = group.say(`@heddle_bot ${text}`);
        return () => telegram.update({ message });
      },
      remark: (text) => group.say(text, { by: GRACE }),
      intrude: (text) => group.say(`@heddle_bot ${text}`, { by: GRACE }),
      answers: () => group.answers,
      drafts: () => group.answers,
      throttle: () => telegram.fail("sendMessage", { status: 429, parameters: { retry_after: 1 } }),
    }),
  };
}
