import { z } from "zod";
import type { Channel, ChannelHost } from "../../../../core/channels/channel.ts";
import { Pace } from "../../../../core/channels/pace.ts";
import { SlackDrafter } from "./drafts.ts";
import { download } from "./files.ts";
import { history } from "./history.ts";
import { resumeImports } from "./import.ts";
import { readBack } from "./read-back.ts";
import { createReceiver } from "./receive.ts";
import { renderer } from "./render.ts";
import { plan } from "./send.ts";
import type { Settings } from "./settings.ts";
import { openSocket } from "./socket.ts";
import { CHANNEL, dmPlace, messageAt, threadOf, userIdOf, whereIs } from "./threads.ts";
import { createWorkspace } from "./workspace.ts";

export function createChannel(settings: Settings, host: ChannelHost): Channel {
  const workspace = createWorkspace(settings, host);
  const { api, background, identity, people, places } = workspace;

  const draftsPace = new Pace("Slack");
  return {
    name: CHANNEL,
    routes: { "/slack/events": createReceiver(workspace) },
    manner:
      "This is Slack: answer in a few short lines of ordinary Markdown, and put long detail behind a link or in a file.",
    async start() {
      await identity.start();
      if (settings.appToken) await openSocket(workspace, settings.appToken);
      await resumeImports(workspace);
    },
    async stop() {
      background.stop();
    },
    check: () => api.call("auth.test", {}, z.unknown()),
    mention: () => `@${identity.known?.user ?? "heddle"}`,
    site: () => identity.known && `${identity.known.url}archives`,
    messageAt,
    hasLinkButtons: true,
    trusts: (actor) => people.isMember(userIdOf(actor)),
    timeZone: async (actor) => (await people.get(userIdOf(actor))).timeZone,
    history: (thread) => history(workspace, thread),
    readBack: (place, span, isStored) => readBack(workspace, place, span, isStored),
    findPeople: (name) => people.find(name),
    isReader: (actor, place) => places.isReader(userIdOf(actor), place),
    async direct(actor) {
      const userId = userIdOf(actor);
      const [channel, person] = await Promise.all([people.dm(userId), people.get(userId)]);
      return threadOf(dmPlace(channel, userId, person));
    },
    download: (file, maxBytes) => download(api, file, maxBytes),
    drafter: (thread) => new SlackDrafter({ ...workspace, where: whereIs(thread) }, draftsPace),
    prepare: async ({ content }) => content.kind === "message" && renderer.prepare(content.text),
    plan: (effect, thread, replaces) => plan(workspace, effect, thread, replaces),
  };
}
