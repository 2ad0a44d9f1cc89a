import { expect, test } from "vitest";
import { operationsOf } from "../console/operations.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { inRole, inSession, setUp } from "./setup.ts";

test("in a long DM, other requests and their answers keep the Memory's everyday words", async () => {
  const { telegram, playing, remember, forget, said, placesOf } = await setUp();
  const dm = telegram.dm();
  await remember("Old invoices close on the 5th.", () => dm.say("remember that old invoices close on the 5th"));
  await playing("The 5th, as you told me a moment ago.", () => dm.say("say that again"));
  await playing("You said the 5th.", () => dm.say("repeat what I told you earlier"));
  const talk = [
    ["how do I leave vim?", "Type :q to close the editor."],
    ["write a line that frees the handle", "Here: `handle.close()`"],
    ["export the invoices", "I cannot reach the invoices."],
  ];
  await playing(talk[0][1], () => dm.say(talk[0][0]));
  await playing(inSession("Free the handle.", talk[1][1]), () => dm.say(talk[1][0]));
  await playing(talk[2][1], () => dm.say(talk[2][0]));

  await forget("5th", () => dm.say("forget that date"));
  expect(await said()).toEqual(expect.arrayContaining(talk.flat()));
  expect(await placesOf(" 5th")).toEqual([]);
});

test.each([
  ["The alarm code is 1987.", "1987"],
  ["The passphrase is correct horse battery staple.", "horse"],
  ["Grace earns 85,000 a year.", "85,000"],
  ["The safe opens with 12 34 56.", "12 34 56"],
  ["Пароль от двери — одуванчик.", "одуванчик"],
  ["门的口令是芝麻", "芝麻"],
])("%s is forgotten from the console, though an answer gave it in other words", async (text, secret) => {
  const heddle = await setUp();
  const { slack, db, playing, remember, settled, said } = heddle;
  const general = slack.channel({ name: "general" });
  const told = await remember(text, () => general.say(`${HEDDLE} remember: ${text}`), `Got it, ${secret}.`);
  await playing(`As far as I know it is ${secret}, unless that has changed.`, () =>
    told.reply(`${HEDDLE} say it again`),
  );
  await playing(`Try ${secret}.`, () => general.say(`${HEDDLE} ${text.split(secret)[0]}?`, { by: "grace" }));

  const { memory } = await operationsOf(heddle);
  await memory.forget({ id: (await db.memory.findFirstOrThrow()).id });
  await settled();
  expect((await said()).filter((each) => each.includes(secret))).toEqual([]);
});

test("a German Memory takes its words from no task, and its grammar from no answer", async () => {
  const { slack, db, playing, remember, forget, said, placesOf } = await setUp();
  const general = slack.channel({ name: "general" });
  const text = "Das Kennwort für die Rechnungen ist Löwenzahn";
  const told = await remember(`${text}.`, () => general.say(`${HEDDLE} merk dir: ${text}`), "Löwenzahn, gut.");
  const title = "Alte Rechnungen exportieren";
  const noting = inRole("planner", "Notieren.", tool("add_task", { title }), "Notiert.");
  await playing(noting, () => told.reply(`${HEDDLE} plane den Umzug`));
  const answer = "Das ist die Zeitzone für Berlin.";
  await playing(answer, () => general.say(`${HEDDLE} CET?`));

  await forget("Kennwort", () => general.say(`${HEDDLE} vergiss es`));
  expect(await placesOf("löwenzahn")).toEqual([]);
  expect(await db.task.findMany()).toMatchObject([{ title }]);
  expect(await said()).toContain(answer);
});

test("a Chinese Memory takes no single character from an answer about it", async () => {
  const { telegram, playing, remember, forget, said, placesOf } = await setUp();
  const dm = telegram.dm();
  await remember("门的口令是芝麻", () => dm.say("记住：门的口令是芝麻"));
  await playing("芝麻。这是你昨天说的。", () => dm.say("口令？"));
  await forget("芝麻", () => dm.say("忘掉"));
  expect(await placesOf("芝麻")).toEqual([]);
  expect(await said()).toContain("[erased]。这是你昨天说的。");
});

test("a Memory that was kept in another language takes its message with it", async () => {
  const { slack, remember, forget, placesOf } = await setUp();
  const dm = slack.dm("ada");
  const say = () => dm.say("merk dir bitte, das Codewort ist Elefant");
  await remember("The safe word is elephant.", say, "Gut, Elefant.");
  await forget("safe", () => dm.say("vergiss es"));
  expect(await placesOf("elefant|elephant")).toEqual([]);
});

test("a later Memory that says as much and more stays whole, with its message", async () => {
  const { telegram, db, remember, forget, said } = await setUp();
  const dm = telegram.dm();
  await remember("Staging deploys go out on Tuesday.", () => dm.say("remember that staging deploys go out on Tuesday"));
  const text = "In Berlin staging deploys go out on Tuesday at noon";
  await remember(`${text}.`, () => dm.say(text));
  await forget("Staging", () => dm.say("forget the first one"));
  expect(await db.memory.findMany()).toMatchObject([{ text: `${text}.` }]);
  expect(await said()).toContain(text);
});
