import { HEDDLE, startSlack } from "../../support/slack/index.ts";

export async function drive() {
  const slack = await startSlack();
  return {
    env: slack.env,
    refused: { SLACK_BOT_TOKEN: "xoxb-revoked" },
    delivered: () => slack.delivered(),
    dm: () => slack.dm().posted.map(({ text }) => text),
    async thread(url) {
      slack.target = `${url}/slack/events`;
      const channel = slack.channel({ members: ["heddle", "ada", "grace", "gus"] });
      const root = await channel.say("A topic.");
      return {
        ask: async (text) => (await root.reply(`${HEDDLE} ${text}`)).redeliver,
        remark: (text) => root.reply(text, { by: "grace" }),
        intrude: (text) => root.reply(`${HEDDLE} ${text}`, { by: "gus" }),
        answers: () => channel.answers,
        drafts: () => channel.answers,
        throttle: () => slack.fail("chat.postMessage", { status: 429, headers: { "retry-after": "1" } }),
      };
    },
  };
}
