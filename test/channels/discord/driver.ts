import { MALLORY } from "../../support/discord/chat.ts";
import { HEDDLE, startDiscord } from "../../support/discord/index.ts";

export async function drive() {
  const discord = await startDiscord();
  const channel = discord.channel();
  return {
    env: discord.env,
    refused: { DISCORD_BOT_TOKEN: "NzAwMQ.tested.revoked" },
    delivered: (heddle) => discord.delivered(heddle),
    dm: () => discord.dm().answers,
    thread: () => ({
      ask(text) {
        const message = channel.say(`${HEDDLE} ${text}`);
        return () => channel.tell("MESSAGE_CREATE", message);
      },
      remark: (text) => channel.say(text, { by: MALLORY }),
      intrude: (text) => channel.say(`${HEDDLE} ${text}`, { by: MALLORY }),
      answers: () => channel.answers,
      drafts: () => channel.answers,
      throttle: () => discord.fail("POST /channels/:/messages", { status: 429, headers: { "retry-after": "1" } }),
    }),
  };
}
