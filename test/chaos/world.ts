import { type ModelCall, paced, startModel, tool } from "../support/model.ts";
import { PEOPLE, type Service } from "./channels/entry.ts";
import { repoOf } from "./channels/github.ts";
import { CHANNELS, ENTRIES } from "./channels/index.ts";
import type { Posts } from "./judge.ts";
import type { Request } from "./plan.ts";

/** Lets a Session in any chat open an issue, and takes away the budgets that a long run would use up. */
export const POLICY = {
  rules: [{ name: "requests", do: "requests" }],
  spaces: { all: CHANNELS.map((name) => `${name}:*`) },
  trust: { trusted: ENTRIES.flatMap(({ trusted }) => trusted ?? []) },
  grants: [{ tools: "open_issue", for: "trusted", do: "allow" }],
  budgets: { total: { day: null, month: null }, person: { day: null } },
  muse: { reads: false },
};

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

/** The services, the people who ask in them, and a scripted model. */
export async function startWorld(options: { adminRedelivers: boolean }) {
  const [model, all] = await Promise.all([startModel(), Promise.all(ENTRIES.map((entry) => entry.start(options)))]);
  const services: Record<string, Service> = Object.fromEntries(CHANNELS.map((name, index) => [name, all[index]]));
  const slow = new Set<string>();
  model.script = (call) => {
    // A long run's records would fill the memory, and the judge reads none of them.
    model.calls.fill(undefined, -1);
    for (const { fake } of all) fake.requests?.splice(0);
    return play(call, slow);
  };
  const conversations = new Map<unknown, { requests: Request[]; read(): Posts }>();

  return {
    services,
    env: Object.assign({}, ...all.flatMap(({ fake, env }) => [fake.env, env]), model.env),
    /** Resolves once it is no longer on its way to Heddle. */
    ask(request: Request, signal: AbortSignal) {
      const { id, channel, isTask, isSlow } = request;
      const words = `${isTask ? "Task" : "Question"}${id}`;
      if (isSlow) slow.add(words);
      const note = (where, read) =>
        conversations.set(where, { requests: [...(conversations.get(where)?.requests ?? []), request], read });
      return services[channel].ask({ id, words, by: PEOPLE[id % PEOPLE.length], signal, note });
    },
    /** The Channels whose service still holds something that Heddle has not taken, or that it has yet to pass on. */
    waiting: () => Object.keys(services).filter((name) => services[name].waiting?.()),
    /** What a reader of the services would find. */
    evidence() {
      const { repos, bot } = services.github.fake;
      const issues = repos.flatMap(({ items }) => items).filter(({ author }) => author === bot.login);
      const titles = (state) => issues.filter((issue) => issue.state === state).map(({ title }) => title);
      return {
        conversations: [...conversations.values()].map(({ requests, read }) => ({ requests, ...read() })),
        issues: { shown: titles("open"), removed: titles("closed") },
      };
    },
    close: () => Promise.all([model, ...all].map((each) => each.close())),
  };
}
