import { vi } from "vitest";
import { underPolicy } from "../support/authority.ts";
import { tool } from "../support/model.ts";
import { startRunner, write } from "../support/runner.ts";

const FILES = {
  "mean.js": "exports.mean = (all) => all.reduce((sum, each) => sum + each) / (all.length + 1);\n",
  "test.js":
    'require("fs").writeFileSync("litter.log", "");\nrequire("assert").equal(require("./mean.js").mean([2, 4]), 3);\n',
  ".github/heddle.yml": "checks: node test.js\n",
};

export const fix = (note = "") =>
  write("mean.js", `${note}exports.mean = (all) => all.reduce((sum, each) => sum + each) / all.length;\n`);

export const verdict = (given, reasons = "I read it.") => tool("give_verdict", { verdict: given, reasons });

const JOBS = {
  coder: "Your job is to make the change",
  inspector: "Your job is to judge",
  tester: "Your job is to find out, by running it",
  assistant: "Your job is to find things out",
  planner: "Your job is to keep the tasks",
};

/** Each Role takes its answers from `steps[role]` in turn, and `calls[role]` has what it was asked. */
export function scriptRoles(model) {
  const each = () => Object.fromEntries([...Object.keys(JOBS), "router"].map((role) => [role, []]));
  const [steps, calls] = [each(), each()];
  model.script = (call) => {
    if (call.tools.includes("submit_review")) return tool("submit_review", { summary: "Sound.", findings: [] });
    const isRouter = call.tools.includes("start_session");
    const role = isRouter ? "router" : Object.keys(JOBS).find((name) => call.text.includes(JOBS[name]));
    if (!role) return "It stands.";
    calls[role].push(call);
    const step =
      steps[role].shift() ?? (isRouter ? tool("start_session", { role: "planner", brief: "See to it." }) : "Done.");
    return typeof step === "function" ? step(call) : step;
  };
  return { steps, calls };
}

export async function withRoles(policy?, { runner = true, files = FILES } = {}) {
  const heddle = await underPolicy(policy, { files });
  if (runner) await startRunner(heddle);
  const { db, idle } = heddle;
  async function isBusy() {
    const [live, asking, unadmitted, unsent] = await Promise.all([
      db.session.count({ where: { state: { in: ["running", "waiting"] } } }),
      db.approval.count({ where: { state: "pending" } }),
      db.event.count({ where: { outcome: null } }),
      db.effect.count({ where: { dueAt: { not: null } } }),
    ]);
    return (live > 0 && asking === 0) || unadmitted + unsent > 0;
  }

  /** Resolves once all work has ended or waits for an Approval, and all that it said has been posted. */
  async function settled() {
    do await vi.waitUntil(async () => !(await isBusy()), { timeout: 100_000, interval: 100 }).then(idle);
    while (await isBusy());
  }
  async function ask(item, words, acting?) {
    await item.comment(`@heddle ${words}`, acting);
    await settled();
    return item.answers.at(-1);
  }
  return { ...heddle, ...scriptRoles(heddle.model), settled, ask };
}

export const posted = (item, words) => item.comments.map(({ body }) => body).filter((body) => body.includes(words));
