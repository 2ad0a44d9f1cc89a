import { setTimeout as sleep } from "node:timers/promises";
import { startGitHub } from "../support/github/index.ts";
import { type ModelCall, paced, startModel, tool } from "../support/model.ts";
import { shown } from "../support/slack/blocks.ts";
import { FakeSlack, HEDDLE } from "../support/slack/index.ts";
import { FakeTelegram } from "../support/telegram/index.ts";
import type { Conversation } from "./judge.ts";
import type { Request } from "./plan.ts";

/** Enough of each that none meets the pace which Heddle keeps to in one repository or chat. */
const PLACES = 40;
const GROUPS = 120;
const PEOPLE = Array.from({ length: 50 }, (_, index) => `user${index}`);

/** Slack tries again at once, after a minute and after five. The waits here are a tenth of that. */
const SLACK_WAITS_MS = [0, 6000, 30_000];
/** GitHub never tries again by itself. Heddle asks it to within a minute, or an admin presses Redeliver sooner. */
const ADMIN_WAITS_MS = [5000, 10_000, 30_000];

/** Lets a Session in any chat open an issue, and takes away the budgets that a long run would use up. */
export const POLICY = {
  rules: [{ name: "requests", do: "requests" }],
  spaces: { all: ["github:*", "slack:*", "telegram:*"] },
  trust: { trusted: ["telegram:*"] },
  grants: [{ tools: "open_issue", for: "trusted", do: "allow" }],
  budgets: { total: { day: null, month: null }, person: { day: null } },
  muse: { reads: false },
};

const repoOf = (id: number) => `acme/repo-${id % PLACES}`;

/** Decides from the prompt alone, as a model does, so a call that is made twice is answered twice. */
function play({ tools, messages, text, called }: ModelCall, slow: Set<string>) {
  const isRouter = tools.includes("start_session");
  const asked = isRouter ? text.split("## To handle").at(-1) : (text.match(/## Brief\n.*/)?.[0] ?? "");
  const words = [...new Set(asked.match(/(?:Question|Task)\d+/g))];
  const tasks = words.filter((word) => word.startsWith("Task")).map((word) => Number(word.slice(4)));
  if (isRouter && tasks.length > 0) return tool("start_session", { role: "assistant", brief: words.join(" ") });
  const next = tasks[called.length];
  if (next) return tool("open_issue", { title: `Filed${next}`, body: "As asked.", repo: repoOf(next), confidence: 1 });
  if (messages.some(({ role, content }) => role === "tool" && !content.startsWith("Opened")))
    return `I could not finish this: ${messages.at(-1).content}`;
  const answer = words.map((word) => word.replace(/\D+/, "Answered")).join(",") || "Nothing was asked.";
  // A draft holds back the last word, so only a whole answer has its number.
  return words.some((word) => slow.has(word)) ? paced(`Drafted ${"and so on ".repeat(6)}${answer}`, 70) : answer;
}

async function insist({ status, redeliver }, waitsMs: number[], signal: AbortSignal) {
  for (const [index, waitMs] of waitsMs.entries()) {
    if (status < 300) break;
    await sleep(waitMs, undefined, { signal });
    status = await redeliver(index + 1);
  }
}

/** The services, the people who ask in them, and a scripted model. */
export async function startWorld({ adminRedelivers }: { adminRedelivers: boolean }) {
  const [slack, telegram] = [new FakeSlack(), new FakeTelegram()];
  const [github, model] = await Promise.all([startGitHub(), startModel(), slack.up(), telegram.up()]);
  const slow = new Set<string>();
  model.script = (call) => {
    // A long run's records would fill the memory, and the judge reads none of them.
    model.calls.fill(undefined, -1);
    for (const { requests } of [github, slack, telegram]) requests.length = 0;
    return play(call, slow);
  };
  for (const name of PEOPLE) slack.user(name);
  const roles = Object.fromEntries(PEOPLE.map((name) => [name, "write"]));
  const many = (length, make) => Array.from({ length }, (_, index) => make(index));
  const repos = many(PLACES, (index) => github.repo({ name: repoOf(index), visibility: "private", roles }));
  const rooms = many(PLACES, () => slack.channel({ members: ["heddle", ...PEOPLE] }));
  const groups = many(GROUPS, () => telegram.group());
  const conversations = new Map<unknown, { requests: Request[]; read(): Pick<Conversation, "shown" | "removed"> }>();

  function note(request: Request, where: unknown, read) {
    conversations.set(where, { requests: [...(conversations.get(where)?.requests ?? []), request], read });
  }

  const askers = {
    async github(request, words, by, signal) {
      const issue = await repos[request.id % PLACES].issue({ by, silent: true });
      note(request, issue, () => ({ shown: issue.answers, removed: issue.removed.map(({ body }) => body) }));
      const delivery = await issue.comment(`@heddle ${words}`, { by });
      if (adminRedelivers) return insist(delivery, ADMIN_WAITS_MS, signal);
      while (delivery.status !== 200 && issue.answers.length === 0) await sleep(1000, undefined, { signal });
    },
    async slack(request, words, by, signal) {
      const room = rooms[request.id % PLACES];
      const saying = room.say(`${HEDDLE} ${words}`, { by });
      const { ts } = room.messages.at(-1);
      const replies = (messages) => messages.filter(({ thread_ts }) => thread_ts === ts).map(shown);
      note(request, ts, () => ({ shown: replies(room.posted), removed: replies(room.removed) }));
      const { deliveries } = await saying;
      await Promise.all(deliveries.map((each) => insist(each, SLACK_WAITS_MS, signal)));
    },
    /** Telegram keeps an update until a poll has confirmed it. */
    async telegram(request, words, by) {
      const group = groups[request.id % GROUPS];
      note(request, group, () => ({ shown: group.answers, removed: [] }));
      group.say(`@heddle_bot ${words}`, { by: { id: 2000 + PEOPLE.indexOf(by), is_bot: false, first_name: by } });
    },
  };

  return {
    github,
    slack,
    telegram,
    env: { ...github.env, ...slack.env, ...telegram.env, ...model.env },
    /** Resolves once it is no longer on its way to Heddle. */
    ask(request: Request, signal: AbortSignal): Promise<void> {
      const { id, channel, isTask, isSlow } = request;
      const word = `${isTask ? "Task" : "Question"}${id}`;
      if (isSlow) slow.add(word);
      return askers[channel](request, word, PEOPLE[id % PEOPLE.length], signal);
    },
    /** What a reader of the services would find. */
    evidence() {
      const issues = repos.flatMap(({ items }) => items).filter(({ author }) => author === github.bot.login);
      const titles = (state) => issues.filter((issue) => issue.state === state).map(({ title }) => title);
      return {
        conversations: [...conversations.values()].map(({ requests, read }) => ({ requests, ...read() })),
        issues: { shown: titles("open"), removed: titles("closed") },
      };
    },
    close: () => Promise.all([github.close(), model.close(), slack.down(), telegram.down()]),
  };
}
