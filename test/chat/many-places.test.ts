import { expect, test } from "vitest";
import { sessionOn, startEverywhere } from "../support/chats.ts";
import { delegating, eventually, gate, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { GRACE } from "../support/telegram/chat.ts";

const holding = (answers, words) => answers.filter((answer) => answer.includes(words));
const start = (brief) => tool("start_session", { role: "assistant", brief });
const toHandle = (call) => call.last.split("## To handle").at(-1);

test("a task is started in Slack, steered from GitHub and approved in Telegram, and each who asked hears once", async () => {
  const { github, slack, telegram, model, link, settled } = await startEverywhere({
    spaces: { work: ["github:acme/api", "slack:#general"] },
    grants: [{ tools: "open_issue", do: "approve" }],
  });
  await link("slack:u0grace", "github:grace", "telegram:1002");
  const repo = github.repo({ name: "acme/api", visibility: "private" });
  const [issue, general, phone] = [await repo.issue(), slack.channel({ name: "general" }), telegram.dm(GRACE)];
  const filing = { repo: "acme/api", title: "Migrate orders", body: "Refunds too.", confidence: 1 };
  model.script = (call) => {
    if (call.tier === "strong") {
      if (call.called.includes("open_issue")) return "The plan is filed.";
      return call.last.includes("refunds")
        ? tool("open_issue", filing)
        : ["Read the schema.", tool("wait", { minutes: 60 })];
    }
    if (call.called.length > 0) return "It is waiting. I will tell you.";
    if (toHandle(call).includes("plan the")) return start("Plan the migration.");
    return tool(toHandle(call).includes("going") ? "report_here" : "feed_session", { session: sessionOn(call) });
  };

  await general.say(`${HEDDLE} plan the migration`, { by: "grace" }).then(settled);
  phone.say("How is that migration going? Tell me when it is done.");
  await settled();
  expect(model.calls.at(-1).text).toMatch(/waiting for news, in #general.*1 step so far.*Read the schema/s);
  await issue.comment("@heddle cover refunds in the migration", { by: "grace" }).then(settled);
  await issue.comment("@heddle and do file those refunds", { by: "mallory" }).then(settled);
  expect(repo.items).toHaveLength(1);

  phone.press(phone.posted.at(-1), "Approve");
  await eventually(() => holding(phone.answers, "The plan is filed.")).toHaveLength(1);
  await settled();
  expect(repo.items.map(({ title }) => title).slice(1)).toEqual(["Migrate orders"]);
  for (const { answers } of [general, issue, phone]) expect(holding(answers, "The plan is filed.")).toHaveLength(1);
});

test("private work that follows a public pull request is steered from it, says nothing there, and sees CI end", async () => {
  const { github, slack, model, link, setPolicy, settled } = await startEverywhere();
  await setPolicy({ chats: [{ place: "slack:#general", repositories: "acme/api" }] });
  await link("slack:u0grace", "github:grace");
  const repo = github.repo({ name: "acme/api" });
  const [pull, general] = [await repo.pull({ changes: { "a.ts": "two\n" } }), slack.channel({ name: "general" })];
  model.script = (call) => {
    if (call.tier === "fast")
      return call.tools.includes("feed_session")
        ? tool("feed_session", { session: sessionOn(call) })
        : start("Watch CI for the merger.");
    if (call.called.length === 0) return tool("subscribe", { number: pull.number });
    return call.last.includes('kind="ci"') ? "CI is green for the merger." : tool("wait", { minutes: 60 });
  };

  await general.say(`${HEDDLE} tell me here when that PR's CI is green`, { by: "grace" }).then(settled);
  expect(model.calls[1].text).toMatch(/`wait` for it.*acme\/api is meant/s);
  await pull.comment("@heddle only the arm job matters", { by: "grace" }).then(settled);
  expect(model.calls.findLast(({ tier }) => tier === "fast").text).not.toMatch(/merger|#general/);
  expect(model.calls.at(-1).last).toContain("only the arm job matters");
  await repo.ci(pull).then(settled);
  expect(general.answers).toEqual(["CI is green for the merger."]);
  expect(pull.answers).toEqual([expect.stringContaining("Passed on"), expect.stringContaining("its report is there")]);
  expect(pull.answers.join()).not.toMatch(/merger|#general/);
});

test("an issue is filed from a thread once its asker has approved the words", async () => {
  const { github, slack, model, link, settled } = await startEverywhere({
    chats: [{ place: "slack:#general", repositories: "acme/api" }],
  });
  const [repo, general] = [github.repo({ name: "acme/api" }), slack.channel({ name: "general" })];
  model.script = delegating((call) =>
    call.called.length > 0
      ? call.last
      : tool("open_issue", { title: "Slow login", body: call.text.match(/Login takes \d+ s/)[0], confidence: 1 }),
  );
  const root = await general.say("Login takes 9 s");
  await root.reply(`${HEDDLE} file an issue from this thread`, { by: "grace" }).then(settled);
  expect(general.answers).toEqual([expect.stringContaining("link your GitHub account")]);

  await link("slack:u0grace", "github:grace");
  await root.reply(`${HEDDLE} file an issue from this thread`, { by: "grace" }).then(settled);
  await general.press("Approve", { by: "grace" }).then(settled);
  expect(repo.items).toMatchObject([{ title: "Slow login" }]);
  expect(general.answers.at(-1)).toContain(repo.items[0].url);
});

test("in a whole chat, a reply goes to its own Session with no Router call, and Stop minds who pressed", async () => {
  const { telegram, model, db, settled } = await startEverywhere({ trust: { trusted: ["telegram:1002"] } });
  const group = telegram.group();
  const held = gate();
  model.script = (call) => {
    if (call.tier === "fast") return start(`Look into ${toHandle(call).match(/apples|pears/)[0]}.`);
    if (toHandle(call).includes("slowly")) return held.opened.then(() => "Too late.");
    const fruit = call.text.match(/Look into (\w+)/)[1];
    return call.called.length > 0 ? `Red ${fruit}.` : tool("ask", { question: `Which ${fruit}?` });
  };
  const apples = group.say("@heddle_bot apples");
  await settled();
  group.say("@heddle_bot pears");
  await settled();
  group.say("red ones", { replyTo: group.posted[0] });
  await settled();
  expect(group.answers).toEqual(["Which apples?", "Which pears?", "Red apples."]);
  expect(group.posted[0].args.reply_parameters.message_id).toBe(apples.message_id);

  group.say("again, slowly", { replyTo: group.posted[2] });
  await until(() => model.calls.at(-1).last.includes("slowly"));
  expect(model.calls.filter(({ tier }) => tier === "fast")).toHaveLength(2);

  const { id } = await db.session.findFirst({ where: { brief: { contains: "apples" } } });
  const status = {
    ...group.posted[2],
    reply_markup: { inline_keyboard: [[{ text: "Stop", callback_data: `stop ${id}` }]] },
  };
  for (const [by, reply] of [
    [{ ...GRACE, id: 666 }, "only for people who are trusted"],
    [GRACE, "for whoever asked, or an admin"],
    [undefined, "Stopped."],
  ]) {
    expect(await db.session.findUnique({ where: { id } })).toMatchObject({ state: "running" });
    group.press(status, "Stop", { by });
    await eventually(() => group.answers.at(-1)).toContain(reply);
  }
  expect(await db.session.findUnique({ where: { id } })).toMatchObject({ state: "stopped" });
});

test("a chat that waits on work elsewhere hears that it was stopped", async () => {
  const { github, slack, model, settled } = await startEverywhere();
  const [issue, general] = [await github.repo().issue(), slack.channel()];
  model.script = delegating(() => tool("wait", { minutes: 60 }));
  await issue.comment("@heddle watch this").then(settled);
  model.script = (call) => (call.called.length > 0 ? "I will." : tool("report_here", { session: sessionOn(call) }));
  await general.say(`${HEDDLE} tell me when Ada's task ends`, { by: "grace" }).then(settled);
  await issue.comment("@heddle stop").then(settled);
  expect(general.answers).toEqual(["I will.", "The work that I was to report on here was stopped."]);
});

test("a link that answers a Session's question starts no review", async () => {
  const { telegram, model, settled } = await startEverywhere();
  const dm = telegram.dm();
  model.script = delegating((call) => (call.called.length > 0 ? "Watching." : tool("ask", { question: "Which one?" })));
  dm.say("tell me when CI is green");
  await settled();
  const { parameters } = model.calls[0].body.tools.find((each) => each.function.name === "start_session").function;
  expect(parameters.properties.role.enum).toContain("assistant");
  for (const role of ["reviewer", "describer", "verifier"]) expect(parameters.properties.role.enum).not.toContain(role);
  dm.say("https://github.com/acme/api/pull/42", { replyTo: dm.posted[0] });
  await settled();
  expect(dm.answers).toEqual(["Which one?", "Watching."]);
});
