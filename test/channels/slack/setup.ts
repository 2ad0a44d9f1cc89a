import { onTestFinished } from "vitest";
import { createChannel } from "../../../apps/bot/channels/slack/channel.ts";
import { readSettings } from "../../../apps/bot/channels/slack/settings.ts";
import { listen } from "../../support/listen.ts";
import { startSlack } from "../../support/slack/index.ts";
import { createHost } from "../github/setup.ts";

export { effectOf, message, sendAll, signal } from "../github/setup.ts";

export function slackHost() {
  const host = Object.assign(createHost(), { imported: [] });
  return Object.assign(host, { import: async (events) => void host.imported.push(...events) });
}

/** Starts a Channel, and points the fake's events at it. */
export async function connect(slack, host, env = {}) {
  const channel = createChannel(readSettings({ ...slack.env, ...env }), host);
  onTestFinished(() => channel.stop());
  const { url } = await listen((...exchange) => channel.routes["/slack/events"](...exchange));
  await channel.start();
  slack.target = `${url}/slack/events`;
  return channel;
}

/** A started Channel, and an open channel that Heddle is in. */
export async function setUp(options = {}) {
  const slack = await startSlack(options);
  const host = slackHost();
  const channel = await connect(slack, host);
  const last = () => host.events.at(-1);
  return { slack, host, channel, general: slack.channel({ name: "general" }), last };
}
