import { onTestFinished } from "vitest";
import { runRunner } from "../../apps/runner/runner.ts";
import { addRunner } from "../../features/runners/runners.ts";
import { underPolicy } from "./authority.ts";
import { until } from "./heddle.ts";
import { tool } from "./model.ts";
import { createFolder } from "./product.ts";
import { needs } from "./programs.ts";

/** A real Runner in this process. `ended` gives the reason, if it gave up by itself. */
export async function startRunner(heddle, { name = "runner", repos = ["*"], labels = [], owner, ...options } = {}) {
  needs("bubblewrap");
  const token = options.token ?? (await addRunner(heddle.services, { name, repos, labels, owner }, "test"));
  const stopping = new AbortController();
  const said = [];
  const ended = runRunner({
    server: () => ({ url: heddle.url, token }),
    home: createFolder(),
    hidden: [],
    mayRunUnconfined: false,
    signal: stopping.signal,
    say: (line) => said.push(line),
    ...options,
  }).catch(({ message }) => message);
  function stop() {
    stopping.abort();
    return ended;
  }
  onTestFinished(stop);
  await until(() => said.some((line) => line.startsWith("Connected")));
  return { token, ended, stop };
}

/**
 * Has the Router start a coder, which takes its answers from `steps` in turn. A step may be a function of the call.
 * `told` has what it was told before each.
 */
export function scriptCoder(model) {
  const coder = {
    steps: [],
    told: [],
    route: () => tool("start_session", { role: "coder", brief: "Fix it." }),
    review: () => tool("submit_review", { summary: "Sound.", findings: [] }),
  };
  model.script = (call) => {
    if (call.tools.includes("start_session")) return coder.route(call);
    if (call.tools.includes("submit_review")) return coder.review(call);
    if (!call.text.includes("Your job is to make the change")) return "It stands.";
    const news = call.messages.slice(call.messages.findLastIndex(({ role }) => role === "assistant") + 1);
    coder.told.push(news.map(({ content }) => content).join("\n"));
    const step = coder.steps.shift() ?? "Done.";
    return typeof step === "function" ? step(call) : step;
  };
  return coder;
}

export const run = (command, background?) => tool("run_command", { command, background });
export const write = (path, content) => tool("write_file", { path, content });
export const push = (message = "Mend it") => tool("push_changes", { message, confidence: 1 });
export const openPull = (fields = {}) =>
  tool("open_pull_request", {
    title: "Fix it",
    body: "Why.",
    verified: "Tests.",
    not_verified: "Windows.",
    confidence: 1,
    ...fields,
  });

/** Heddle with a Runner and a scripted coder. `ask` resolves, with what the coder was told, once all work has ended. */
export async function withCoder(policy?, repoOptions?, settings?, runnerOptions?) {
  const heddle = await underPolicy(policy, repoOptions, settings);
  const runner = await startRunner(heddle, runnerOptions);
  const coder = scriptCoder(heddle.model);
  const live = () => heddle.db.session.count({ where: { state: { in: ["running", "waiting"] } } });
  async function settled() {
    do await until(async () => (await live()) === 0).then(heddle.idle);
    while ((await live()) > 0);
  }
  async function ask(item, steps, acting?) {
    const from = coder.told.length + 1;
    coder.steps.push(...steps);
    await item.comment("@heddle fix this", acting);
    await heddle.idle();
    await settled();
    return coder.told.slice(from);
  }
  return { ...heddle, runner, coder, ask, settled };
}
