import { expect, test } from "vitest";
import { go, openConsole } from "../console/browser.ts";
import { connectionsOf, operationsOf } from "../console/operations.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { delegating, eventually, gate, until } from "../support/heddle.ts";
import { http, passingTrial, tool } from "../support/model.ts";

const POLICY = { grants: [{ tools: "close_issue", do: "approve" }] };
const check = expect.soft;

test("each label in the console says what happened", { timeout: 600_000 }, async () => {
  const heddle = await underPolicy(POLICY);
  const { github, repo, issue, model, db, idle, setPolicy, approval } = heddle;
  const ada = await operationsOf(heddle);
  const page = await openConsole(heddle, "/activity");
  async function read(path, part = page.getByRole("main")) {
    await go(page, path);
    return part.textContent();
  }
  async function explain(words) {
    await idle();
    const { url } = await db.event.findFirst({ where: { text: { contains: words } } });
    const section = page.locator("section", { hasText: "Why did Heddle answer, or not?" }).last();
    return read(`/activity?link=${encodeURIComponent(url)}`, section);
  }

  // An Approval whose action is refused.
  model.script = acting(tool("close_issue", { number: 1, confidence: 1 }));
  github.fail(/PATCH .*issues\/1$/, { status: 403, times: 5 });
  await issue.comment("@heddle close this");
  await ada.approvals.decide({ id: (await approval()).id, choice: "approve" });
  await idle();
  const { error } = await db.effect.findFirst({ where: { state: "failed" } });
  const decided = await read("/approvals?show=decided");
  check(decided).toMatch(/close_issue\s*failed/);
  check(decided).toContain(error);
  const closing = page.getByRole("listitem").filter({ hasText: /^close_issue/ });
  check(await read(`/sessions/${(await db.session.findFirst()).id}`, closing)).toMatch(/^close_issue\s*failed/);
  check((await go(page, "/approvals?id=apr_gone")).status()).toBe(404);

  // A report that is refused.
  model.script = delegating(() => "It was the cache.");
  github.fail(/POST .*comments$/, { status: 422 });
  await repo.issue({ body: "@heddle a mute one" }).then(idle);
  const mute = await db.session.findFirst({ where: { result: "It was the cache." } });
  check(await read(`/sessions/${mute.id}`)).toMatch(/Report\s*not delivered/);

  // A request that the budget bars.
  await setPolicy({ budgets: { total: { day: { tokens: 10 } } } });
  await repo.issue({ body: "@heddle a costly one" });
  check(await explain("a costly one")).toMatch(/budget is used up.*Failed/);
  await setPolicy(POLICY);

  // A request that the model refuses.
  model.script = () => http(400);
  await repo.issue({ body: "@heddle a doomed one" });
  check(await explain("a doomed one")).toMatch(/I could not finish this: .*Failed/);

  // Two mentions with one reply, and one that the Router lets pass.
  const busy = gate();
  const talk = await repo.issue();
  const made = model.calls.length;
  model.script = () => busy.opened.then(() => "Yes.");
  await talk.comment("@heddle are you there");
  await until(() => model.calls.length > made);
  await talk.comment("@heddle one thing");
  await talk.comment("@heddle another thing");
  await until(async () => (await db.inboxItem.count({ where: { readBy: null } })) === 2);
  busy.open();
  check(await explain("another thing")).toMatch(/Answered$/);
  expect(talk.answers).toHaveLength(2);
  model.script = () => tool("stay_silent", { reason: "It is only thanks." });
  await talk.comment("@heddle thanks a lot");
  check(await explain("thanks a lot")).toMatch(/It is only thanks.*No reply/);

  // A plan in a console Thread, whose first task fails and is then given up.
  const tasks = [
    { title: "Survey the field", role: "assistant" },
    { title: "Announce it", role: "assistant" },
  ];
  const proposing = tool("propose_plan", { title: "Release 2.0", autonomy: "start", tasks });
  model.script = delegating(({ called }) => (called.length === 0 ? proposing : "There it is."), "planner");
  const { threadId } = await ada.threads.say({ text: "Plan the release" });
  await idle();
  check(await read(`/threads/${threadId}`)).toContain("Release 2.0 waits to be begun");
  model.script = () => http(400);
  await page.getByRole("button", { name: "Begin", exact: true }).click();
  await page.getByText("Release 2.0 is held up").waitFor();
  await idle();
  const card = page.getByRole("article").filter({ hasText: "Survey the field" });
  check(await read("/tasks", card)).toMatch(/Session\s*failed\s*the model/);
  check(await read("/tasks?view=plans")).toMatch(/Release 2\.0\s*held up.*Survey the field.*not finished.*Announce it/);
  model.script = ({ called }) => (called.length === 0 ? tool("leave_task_open") : "The field is fenced off.");
  const { sessionId } = await db.task.findFirst({ where: { title: "Survey the field" } });
  await ada.sessions.retry({ id: sessionId });
  await idle();
  check(await read("/tasks", card)).toMatch(/Session\s*not finished\s*The field is fenced off/);
  check(await card.getByRole("link", { name: "Session" }).getAttribute("href")).toBe(`/sessions/${sessionId}`);

  // A model that the policy names, and its server lacks.
  const connections = await connectionsOf(heddle);
  const working = passingTrial(delegating(() => "Done."));
  const missing = http(404, { error: { code: "model_not_found", message: "No such model" } });
  model.script = (call) => (call.body.model === "no-such" ? missing : working(call));
  await connections.test({ name: "model" });
  await setPolicy({ models: { strong: "no-such" } });
  const state = async () => (await connections.list()).model.state;
  check(await state()).toBe("not_tested");
  await repo.issue({ body: "@heddle look into it" });
  await idle();
  check(await read("/settings/connections")).toMatch(/Model\s*failed.*no-such failed.*models\.strong/);
  await heddle.services.store.transaction(async ({ wake }) => wake("watchdog", "outside"));
  await eventually(() => db.health.findFirst({ where: { name: "strong" } })).toMatchObject({ ok: false });
  await expect(connections.test({ name: "model" })).rejects.toThrow("models.strong in the policy");
  await setPolicy({});
  check(await state()).not.toBe("failed");

  // A level for someone who is an admin.
  await go(page, "/settings/people");
  await page.getByLabel("Account").fill("github:ada");
  await page.getByRole("button", { name: "Give access" }).click();
  await page.getByText("HEDDLE_ADMINS makes github:ada an admin, so nothing was changed").waitFor();
  github.fail(/GET .*newcomer/, { status: 403, times: 5 });
  for (const [account, answer] of [
    ["U0ADA", /write github:u0ada or slack:u0ada/],
    ["github:newcomer", "GitHub refused (403)"],
  ]) {
    await page.getByLabel("Account").fill(account);
    await page.getByRole("button", { name: "Give access" }).click();
    await page.getByText(answer).waitFor();
  }
  expect(await db.levelGrant.count()).toBe(0);

  // What is said in the console is no sign that a Channel works.
  await ada.threads.say({ text: "Hello?" });
  await idle();
  check(await read("/setup", page.locator("section", { hasText: "The first Event" }))).not.toMatch(
    /on api|from heddle/i,
  );
});
