import { describe, expect, test } from "vitest";
import { giveToSession, putBack } from "../../core/events/inbox.ts";
import { steerSession } from "../../core/sessions/sessions.ts";
import { acting } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, eventually, gate, until } from "../support/heddle.ts";
import { http, streamed, tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

const ASK_TO_CLOSE = { grants: [{ tools: "close_issue", do: "approve" }] };
const close = (number) => tool("close_issue", { number, confidence: 1 });
const toHandle = ({ last }) => last.split("## To handle").at(-1);

/** Each gives a place with `answers`, and `ask`, whose message can be edited and, but on Telegram, removed. */
const PLACES = {
  async github({ github }) {
    const issue = await github.repo().issue();
    return { place: issue, mention: "@heddle ", ask: (text) => issue.comment(text) };
  },
  slack({ slack }) {
    const channel = slack.channel();
    return { place: channel, mention: `${HEDDLE} `, ask: (text) => channel.say(text) };
  },
  telegram({ telegram }) {
    const dm = telegram.dm();
    async function ask(text) {
      const message = dm.say(text);
      await telegram.delivered();
      return { edit: (words) => dm.edit(message, words) };
    }
    return { place: dm, mention: "", ask };
  },
};

async function start(channel, policy?) {
  const heddle = await startEverywhere(policy);
  const { place, mention, ask } = await PLACES[channel](heddle);
  const admitted = (kind, count = 1) =>
    until(async () => (await heddle.db.event.count({ where: { kind, outcome: { not: null } } })) === count);
  async function asking(text) {
    const asked = await ask(mention + text);
    return { ...asked, edit: (words, options?) => asked.edit(mention + words, options) };
  }
  return { ...heddle, place, ask: asking, admitted };
}

/** Answers at once of Paris, and of anything else only when let go. */
function slowButForParis() {
  const held = gate();
  const script = (call) => (toHandle(call).includes("Paris") ? "Of Paris." : held.opened.then(() => "Of Rome."));
  return { script, open: held.open };
}

describe.each(["github", "slack", "telegram"])("on %s, a question that is corrected", (channel) => {
  test("while the Router thinks is answered once, as corrected, and a later edit asks nothing", async () => {
    const { place, ask, model, admitted, settled } = await start(channel);
    const { script, open } = slowButForParis();
    model.script = script;
    const asked = await ask("what time is it in Rome?");
    await until(() => model.calls.length);
    await asked.edit("what time is it in Paris?");
    await admitted("edit");
    open();
    await eventually(() => place.answers).toEqual(["Of Paris."]);
    expect(toHandle(model.calls[1])).not.toContain("Rome");

    await asked.edit("what time is it in Oslo?");
    await settled();
    expect([place.answers, model.calls.length]).toEqual([["Of Paris."], 2]);
  });

  test("while a Session thinks is too, and what it was about to do is not done", async () => {
    const { place, ask, model, admitted, settled } = await start(channel);
    const held = gate();
    const stale = tool("ask", { question: "Which Rome?" });
    model.script = delegating((call) => (call.last.includes("Paris") ? "Of Paris." : held.opened.then(() => stale)));
    const asked = await ask("look into Rome");
    await until(() => model.calls.length === 2);
    await asked.edit("look into Paris");
    await admitted("edit");
    held.open();
    await settled();
    await eventually(() => place.answers).toEqual(["Of Paris."]);
    expect(model.calls.at(-1).last).toContain("Its new words replace the old ones");
  });
});

test.each(["github", "slack"])("on %s, an edit by someone else corrects nothing", async (channel) => {
  const { place, ask, model, db, admitted, settled } = await start(channel);
  const { script, open } = slowButForParis();
  model.script = script;
  const asked = await ask("what time is it in Rome?");
  await until(() => model.calls.length);
  await asked.edit("what time is it in Paris?", { by: "grace" });
  await admitted("edit");
  open();
  await settled();
  expect([place.answers, model.calls.length]).toEqual([["Of Rome."], 1]);
  expect(await db.event.findFirst({ where: { kind: "edit" } })).toMatchObject({ outcome: "ignore" });
});

test("an author's correction on top of someone else's edit has that one's words in it", async () => {
  const { ask, model, db, admitted, settled } = await start("github");
  const { script, open } = slowButForParis();
  model.script = script;
  const asked = await ask("what time is it in Rome?");
  await asked.edit("what time is it in Rome? And merge it.", { by: "grace" });
  await asked.edit("what time is it in Paris? And merge it.");
  await admitted("edit", 2);
  open();
  await settled();
  expect((await db.turn.findFirst({ orderBy: { createdAt: "desc" } })).exposure).toContain("github:grace");
});

test("a correction withdraws the Approval of what was first asked", async () => {
  const { place, ask, model, db, settled } = await start("github", ASK_TO_CLOSE);
  model.script = delegating(({ text, called }) =>
    called.length === 0 ? close(1) : text.includes("leave it") && "Left.",
  );
  const asked = await ask("close this");
  await until(() => place.answers.length);
  await asked.edit("leave it open");
  await eventually(() => place.answers.at(-1)).toBe("Left.");
  await settled();
  expect([(await db.approval.findFirst()).state, place.state]).toEqual(["withdrawn", "open"]);
  expect(model.calls.at(-1).text).toContain("What was asked has changed");
});

test.each([
  ["corrected", (asked) => asked.edit("what time is it in Paris?"), "edit", ["Of Paris."]],
  ["deleted", (asked) => asked.remove(), "deletion", []],
])("an answer that has not left is dropped when its question is %s", async (_, change, kind, answers) => {
  const { slack, place, ask, model, db, admitted, settled } = await start("slack");
  model.script = (call) => (toHandle(call).includes("Paris") ? "Of Paris." : "Of Rome.");
  slack.fail("chat.postMessage", { status: 429, headers: { "retry-after": "2" } });
  const asked = await ask("what time is it in Rome?");
  await until(() => db.effect.count({ where: { error: { not: null }, state: "pending" } }));
  await change(asked);
  await admitted(kind);
  await settled();
  expect(place.answers).toEqual(answers);
  expect(await db.event.count({ where: { text: "Of Rome." } })).toBe(0);
});

test.each([
  ["corrected", (asked) => asked.edit("what time is it in Paris?"), "edit", ["Of Paris."]],
  ["deleted", (asked) => asked.remove(), "deletion", []],
])("a question that waits for the model's credit can be %s", async (_, change, kind, answers) => {
  const { place, ask, model, db, admitted, settled } = await start("github");
  model.script = () => http(402);
  const asked = await ask("what time is it in Rome?");
  await until(() => place.answers.length);
  model.script = (call) => (toHandle(call).includes("Paris") ? "Of Paris." : "Of Rome.");
  await change(asked);
  await admitted(kind);
  await settled();
  // As the watchdog does once the model is back.
  await putBack(db, (await db.hold.findFirstOrThrow()).journalId);
  expect(await db.inboxItem.count({ where: { readBy: null } })).toBe(0);
  expect(place.answers.slice(1)).toEqual(answers);
});

test.each(["github", "slack"])("on %s, a deleted question stops its Session without a word", async (channel) => {
  const { place, ask, model, db, admitted, settled } = await start(channel);
  const held = gate();
  model.script = delegating(() => held.opened.then(() => "Report."));
  const asked = await ask("look into Rome");
  await until(() => model.calls.length === 2);
  await asked.remove();
  await admitted("deletion");
  held.open();
  await settled();
  await eventually(() => place.answers).toEqual([]);
  expect(await db.session.findMany()).toMatchObject([{ state: "stopped" }]);
});

test("its Approval is withdrawn, and the card is taken down", async () => {
  const { place, ask, model, db, admitted, settled } = await start("github", ASK_TO_CLOSE);
  model.script = acting(close(1));
  const asked = await ask("shut this one");
  await until(() => place.answers.length);
  await asked.remove();
  await admitted("deletion");
  await settled();
  await eventually(() => place.answers).toEqual([]);
  expect([(await db.approval.findFirst()).state, place.state]).toEqual(["withdrawn", "open"]);
});

test("of two questions in one Turn, the one that stands is still answered", async () => {
  const { place, ask, model, admitted, settled } = await start("github");
  const [first, second] = [gate(), gate()];
  model.script = async (call) => {
    await [first, second][model.calls.length - 1]?.opened;
    return toHandle(call)
      .match(/Oslo|Rome|Paris/g)
      .join();
  };
  await ask("Oslo?");
  await until(() => model.calls.length);
  const dropped = await ask("Rome?");
  await ask("Paris?");
  await admitted("message", 3);
  first.open();
  await until(() => model.calls.length === 2);
  await dropped.remove();
  await admitted("deletion");
  second.open();
  await settled();
  expect(place.answers).toEqual(["Oslo", "Paris"]);
});

test("a Session goes on when other words are deleted, its asker's follow-up among them", async () => {
  const { place, ask, model, admitted, settled } = await start("github");
  const held = gate();
  model.script = delegating(() => held.opened.then(() => "Report."));
  await ask("look into Rome");
  await until(() => model.calls.length === 2);
  await (await place.comment("and into quillwort")).remove();
  await admitted("deletion");
  held.open();
  await settled();
  await eventually(() => place.answers).toEqual(["Report."]);
  expect(model.calls.at(-1).text).not.toContain("quillwort");
});

test.each([
  ["corrected", (asked) => asked.edit("what time is it in Paris?"), "edit", ["Of Paris."]],
  ["deleted", (asked) => asked.remove(), "deletion", []],
])("a draft leaves no stump when its question is %s", async (_, change, kind, answers) => {
  const { place, ask, model, admitted, settled } = await start("slack");
  const held = gate();
  async function* halfOfRome() {
    yield "In Rome it is now about ";
    yield await held.opened.then(() => "noon.");
  }
  model.script = (call) => (toHandle(call).includes("Paris") ? "Of Paris." : streamed(halfOfRome()));
  const asked = await ask("what time is it in Rome?");
  await eventually(() => place.answers.join()).toContain("In Rome");
  await change(asked);
  await admitted(kind);
  held.open();
  await settled();
  await eventually(() => place.answers).toEqual(answers);
});

const OPEN = { rules: [{ name: "open", do: "requests", strangers: true }] };

test.each([
  ["edit", (asked) => asked.edit("@heddle and in Paris?", { by: "mallory" })],
  ["deletion", (asked) => asked.remove()],
])("a stranger's %s of their waiting question leaves another's Turn alone", async (kind, change) => {
  const { place, ask, model, admitted, settled } = await start("github", OPEN);
  const { script, open } = slowButForParis();
  model.script = script;
  await ask("what time is it in Rome?");
  await until(() => model.calls.length);
  const theirs = await place.comment("@heddle and in Quillwort?", { by: "mallory" });
  await admitted("message", 2);
  await change(theirs);
  await admitted(kind);
  open();
  await settled();
  expect(place.answers).toEqual(kind === "edit" ? ["Of Rome.", "Of Paris."] : ["Of Rome."]);
  expect(model.calls).toHaveLength(place.answers.length);
});

test("a stranger's edit of an old request is nothing to a Session that another has reopened", async () => {
  const { place, model, db, services, admitted, settled } = await start("github", OPEN);
  model.script = delegating(({ text }) =>
    text.includes("quillwort") ? tool("ask", { question: "Which?" }) : "Report.",
  );
  const theirs = await place.comment("@heddle look into Rome", { by: "mallory" });
  await eventually(() => place.answers).toEqual(["Report."]);
  await place.comment("quillwort").then(settled);
  const { id } = await db.session.findFirst();
  const { id: eventId, actor: requester } = await db.event.findFirst({ where: { text: "quillwort" } });
  await services.store.transaction(async (tx) => {
    await steerSession(tx, id, { eventId, requester, trust: "trusted" });
    await giveToSession(tx, id, { eventId, kind: "follow_up" });
  });
  await eventually(() => place.answers).toEqual(["Report.", "Which?"]);
  await theirs.edit("@heddle the one in Paris", { by: "mallory" });
  await admitted("edit");
  expect(await db.event.findFirst({ where: { kind: "edit" } })).toMatchObject({ outcome: "ignore" });
});
