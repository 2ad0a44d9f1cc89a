import { join } from "node:path";
import { createChannel } from "../../../apps/bot/channels/github/channel.ts";
import { readSettings } from "../../../apps/bot/channels/github/settings.ts";
import { createId } from "../../../core/ids.ts";
import { createLog } from "../../../core/logs/log.ts";
import { startGitHub } from "../../support/github/index.ts";
import { listen } from "../../support/listen.ts";

/** Keeps what a Channel hands over, duplicates too. */
export function createHost(cacheFolder = "unused") {
  const saved = new Map();
  const host = {
    events: [],
    joined: [],
    left: [],
    logged: [],
    /** What it was asked to run alone, by name. Nothing runs until a test calls it. */
    work: {},
    cacheFolder,
    log: createLog("trace", (text) => text, { write: (line) => host.logged.push(line) }),
    receive: async (events) => void host.events.push(...events),
    runAlone(name, work) {
      host.work[name] = work;
      return async () => {};
    },
    join: async (places) => void host.joined.push(...places),
    leave: async (address) => void host.left.push(address),
    recognise: async ({ id }) => id,
    identityOf: async () => undefined,
    load: async (key) => saved.get(key),
    save: async (key, value) => void saved.set(key, value),
  };
  return host;
}

/** Starts a Channel, and points the fake's webhooks at it. */
export async function connect(github, host, env = {}) {
  const channel = createChannel(readSettings({ ...github.env, ...env }), host);
  const { url } = await listen((request, response) => channel.routes[request.url](request, response));
  github.target = `${url}/api/github/webhooks`;
  await channel.start();
  return channel;
}

/** A started Channel, and a repository with one issue, whose `opened` is the host's first Event. */
export async function setUp({ repo: repoOptions = {}, nextId = 1000n, ...options } = {}) {
  const github = await startGitHub({ ...options, nextId });
  const host = createHost(join(github.folder, "cache"));
  const channel = await connect(github, host);
  const repo = github.repo(repoOptions);
  const issue = await repo.issue();
  const last = () => host.events.at(-1);
  /** The last Event's Thread, as the database would give it back. */
  const lastThread = () => ({ number: null, ...last().thread });
  const thread = lastThread();
  return { github, host, channel, forge: channel.forge, repo, issue, thread, place: thread.place, last, lastThread };
}

export const effectOf = (content, fields = {}) => ({
  id: createId("effect"),
  slot: null,
  createdAt: new Date(),
  content,
  ...fields,
});

export const message = (text, fields = {}) => effectOf({ kind: "message", text }, fields);

export const signal = new AbortController().signal;

export async function sendAll(writes) {
  const sent = [];
  for (const write of writes) sent.push(await write.send(signal));
  return sent;
}
