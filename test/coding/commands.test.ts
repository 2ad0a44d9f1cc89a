import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createToken } from "../../core/rights/tokens.ts";
import { openJobs } from "../../features/runners/jobs.ts";
import { revokeRunner } from "../../features/runners/runners.ts";
import { giveUpOnLost } from "../../features/runners/sweep.ts";
import { underPolicy } from "../support/authority.ts";
import { eventually, startServer, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { createFolder } from "../support/product.ts";
import { run, startRunner, withCoder, write } from "../support/runner.ts";

const jobIn = ({ text }) => text.match(/job_\w{13}/g).at(-1);
const printing = (db, words) => until(() => db.job.findFirst({ where: { state: "sent", text: { contains: words } } }));

test("a long command lets the Session read its output, answer people and stop it", async () => {
  const { issue, coder, db, settled } = await withCoder();
  coder.steps.push(run("echo begun; sleep 600", true), (call) =>
    tool("check_command", { id: jobIn(call), wait: true }),
  );
  await issue.comment("@heddle fix this");
  const { id } = await printing(db, "begun");
  await until(() => coder.steps.length === 0);

  coder.steps.push(tool("check_command", { id }), "It has begun.");
  await issue.comment("how is it going?");
  await eventually(() => issue.answers).toContain("It has begun.");
  expect(coder.told.at(-1)).toMatch(/still running.*\nbegun/);

  coder.steps.push(tool("stop_command", { id }), run("seq 100000"), "Stopped it.");
  await issue.comment("drop that");
  await eventually(() => issue.answers).toContain("Stopped it.");
  await settled();
  expect(coder.told.at(-2)).toMatch(/has ended. It was stopped.\n\nbegun/);
  expect(coder.told.at(-1)).toMatch(/^Exit code 0.\n\n1\n2\n.*art_.*\n100000$/s);
});

test("a revoked Runner's command is cut off, and another Runner goes on from the checkpoint", async () => {
  const heddle = await withCoder();
  const { issue, coder, db, runner, services } = heddle;
  coder.steps.push(write("kept.txt", "kept\n"), run("touch half; echo begun; sleep 600"), run("ls"));
  await issue.comment("@heddle fix this");
  await printing(db, "begun");
  await startRunner(heddle, { name: "second" });
  await revokeRunner(services.store, "runner", "test");
  expect(await runner.ended).toContain("revoked");

  await eventually(() => issue.answers).toContain("Done.");
  expect(coder.told.slice(2)).toEqual([
    expect.stringMatching(/cut off.*not been run again.*begun/s),
    "Exit code 0.\n\nREADME.md\nkept.txt",
  ]);
});

test("any server process may hold a Runner, and stopping a Session stops its command", async () => {
  const heddle = await withCoder({ runners: { labels: ["big"] } });
  const { issue, coder, db, ask } = heddle;
  expect(await ask(issue, [run("true")])).toEqual([expect.stringContaining("No Runner may serve acme/api")]);

  const other = await startServer(heddle.env);
  let load;
  await startRunner(heddle, { name: "elsewhere", labels: ["big"], repos: ["globex/*"] });
  const big = await startRunner(other, {
    name: "big",
    labels: ["big"],
    repos: ["acme/*"],
    onLoad: (count) => (load = count),
  });
  coder.steps.push(run("echo begun; sleep 600"));
  await issue.comment("@heddle again");
  expect((await printing(db, "begun")).runner).toBe("big");
  await issue.comment("@heddle stop");
  await eventually(() => load).toBe(0);

  await startRunner(heddle, { token: big.token });
  expect(await big.ended).toContain("Another Runner has connected with this token");
});

test("a stranger's or an unasked Session runs no command unless granted", async () => {
  const rules = [
    { name: "labelled", when: { event: "labeled" }, do: "start", role: "coder" },
    { name: "open", do: "requests", strangers: true },
  ];
  const { issue, coder, db, ask, setPolicy, idle, settled } = await withCoder({ rules });
  async function label(name) {
    coder.steps.push(run("echo ran"));
    await issue.label(name);
    await idle().then(settled);
    return coder.told.at(-1);
  }
  expect(await ask(issue, [run("echo ran")], { by: "mallory" })).toEqual([
    expect.stringContaining('no tool "run_command"'),
  ]);
  expect(await label("bug")).toContain('no tool "run_command"');
  expect(await db.job.count()).toBe(0);
  await setPolicy({ rules, grants: [{ tools: "run_command", for: "unasked", do: "allow" }] });
  expect(await label("question")).toBe("Exit code 0.\n\nran");
});

test("with no repository there is an empty folder, and only its owner may open a Runner's folder", async () => {
  const heddle = await withCoder({ trust: { admins: ["github:grace"] } });
  const { coder, url, idle, settled, services } = heddle;
  const notes = createFolder();
  await startRunner(heddle, { name: "laptop", repos: [], owner: "github:grace", folders: { notes } });
  const tokens = {};
  async function post(name) {
    tokens[name] ??= await createToken(services, { name, person: `github:${name}`, scopes: ["chat"] }, "test");
    const headers = { authorization: `Bearer ${tokens[name].token}`, "content-type": "application/json" };
    await fetch(`${url}/api/v1/messages`, { method: "POST", headers, body: JSON.stringify({ text: "go" }) });
  }
  async function ask(name, ...steps) {
    coder.steps.push(...steps);
    await post(name);
    await idle().then(settled);
    return coder.told.slice(-steps.length);
  }
  const open = tool("open_folder", { name: "notes" });
  expect(await ask("ada", run("ls"), open)).toEqual([
    "Exit code 0.",
    expect.stringContaining('has a folder "notes". They have: none'),
  ]);
  await ask("grace", open, write("a.md", "hello"));
  expect(readFileSync(join(notes, "a.md"), "utf8")).toBe("hello");

  await heddle.setPolicy({ trust: { admins: ["github:grace"] }, grants: [{ tools: "run_command", do: "approve" }] });
  coder.steps.push(open, run("rm a.md"));
  await post("grace");
  expect((await heddle.approval()).shown).toBe("Run in the folder notes on laptop, where changes last:\nrm a.md");
});

test("a silent Runner's command is cut off, its edit is offered again, and what nobody takes is given up", async () => {
  const { services, db } = await underPolicy();
  await db.runner.create({ data: { name: "silent", hash: "x", seenAt: new Date(0) } });
  await db.workspace.create({ data: { id: "ses_1", placeId: "github:1" } });
  const sent = { workspaceId: "ses_1", state: "sent", runner: "silent" };
  await db.job.createMany({
    data: [
      { id: "job_1", ...sent, action: { do: "run" } },
      { id: "job_2", ...sent, action: { do: "edit" } },
      { id: "job_3", workspaceId: "ses_1", action: { do: "run" }, queuedAt: new Date(0) },
    ],
  });
  await giveUpOnLost(services, await openJobs(db), true);
  const jobs = await db.job.findMany({ orderBy: { id: "asc" } });
  expect(jobs.map(({ state, text }) => `${state} ${text}`).join("\n")).toMatch(
    /^done .*cut off.*\nqueued \ndone .*no Runner took/,
  );
});
