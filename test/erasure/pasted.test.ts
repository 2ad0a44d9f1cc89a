import { expect, test } from "vitest";
import { marksOf } from "../../core/events/pasted.ts";
import { createRedact } from "../../core/secrets/redact.ts";
import { ADMIN_TOKEN, clientOf } from "../support/api.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { setUp } from "./setup.ts";

const SECRET = "Zq7x".repeat(9);
const TOKEN = `ghp_${SECRET}`;
const WARNING = expect.stringMatching(/looks like a credential.*replace it/);

const warnings = (answers) => answers.filter((answer) => answer.includes("credential"));

test("a token on Slack is masked before its title is cut, and its author is told once, in their DM", async () => {
  const { slack, playing, placesOf, said } = await setUp();
  const general = slack.channel({ name: "general" });
  const text = `${HEDDLE} could you tell me why the server keeps on refusing this: _${TOKEN}_`;
  const asked = await playing("Expired.", () => general.say(text));
  await playing("Expired.", () => asked.redeliver());
  await playing("Expired.", () => asked.edit(`${text} today`));
  await playing("Expired.", () => general.say(`still ${TOKEN}`));
  expect(await placesOf("Zq7x")).toEqual([]);
  expect([slack.dm("ada").answers, warnings(general.answers)]).toEqual([[WARNING], []]);
  expect(await said()).toContain("still [redacted]");

  const files = [slack.file(".env", `TOKEN=xoxb-1234567890-${SECRET}`)];
  await playing("Read.", () => general.say(`${HEDDLE} read this`, { files }));
  const old = await general.say(`old ghp_${SECRET}9`, { silent: true, by: "grace" });
  await playing("Read.", () => old.reply(`${HEDDLE} and this?`));
  expect(await placesOf("Zq7x")).toEqual([]);
  expect([slack.dm("ada").answers, slack.dm("grace").answers]).toEqual([[WARNING, WARNING], []]);
});

test("on GitHub a trusted person is told in the Thread or a linked DM, and a stranger or a bot gets no reply", async () => {
  const { github, slack, playing, placesOf, link } = await setUp();
  const repo = github.repo();
  const theirs = await playing("", () => repo.issue({ title: `Why ${TOKEN}?`, by: "mallory" }));
  await playing("", () => theirs.comment(TOKEN, { by: "scanner[bot]" }));
  const own = await playing("", () => repo.issue({ title: `Why ${TOKEN}?`, by: "grace" }));
  await link("github:ada", "slack:u0ada");
  await playing("", () => own.comment(`I use postgres://app:${SECRET}@db/app`));
  expect([theirs.answers, own.answers, slack.dm("ada").answers]).toEqual([[], [WARNING], [WARNING]]);
  expect(await placesOf("Zq7x")).toEqual([]);
});

test("on Telegram the warning goes to the group until its author has opened a DM", async () => {
  const { telegram, playing, placesOf } = await setUp();
  const [group, dm] = [telegram.group(), telegram.dm()];
  const pasted = await playing("", () => group.say(TOKEN));
  await playing("Hello.", () => dm.say("hello"));
  await playing("", () => group.say(`and ${TOKEN}2`, { replyTo: pasted }));
  expect([group.answers, dm.answers]).toEqual([[WARNING], ["Hello.", WARNING]]);
  expect(await placesOf("Zq7x")).toEqual([]);
});

test("the API masks what it is sent, a setting's value too, and redacts what was stored as written", async () => {
  const { url, db, placesOf } = await setUp({}, { HEDDLE_API_TOKEN: ADMIN_TOKEN });
  const api = clientOf(url, ADMIN_TOKEN);
  const { id, replies } = await api.ask(`Is ${TOKEN} or ${ADMIN_TOKEN} right?`);
  expect(warnings(replies.map(({ text }) => text))).toEqual([WARNING]);
  expect(await placesOf(`Zq7x|${ADMIN_TOKEN}`)).toEqual([]);

  await db.thread.updateMany({ data: { title: TOKEN } });
  await db.event.updateMany({ data: { text: TOKEN } });
  await db.effect.updateMany({ data: { content: { kind: "message", text: TOKEN } } });
  const paths = ["/threads", `/threads/${id}`, `/threads/${id}/events`, `/threads/${id}/replies`];
  for (const path of paths) expect(JSON.stringify(await api(`GET ${path}`)), path).toMatch(/^(?!.*Zq7x).*\[redacted\]/);
  const stream = await api.follow(id);
  await expect.poll(stream.replies).toContain("1 [redacted]");
});

test.each([
  `ghp_${"x".repeat(36)}`,
  "AKIAIOSFODNN7EXAMPLE",
  "postgres://user:password@localhost/db",
  "https://ci:$DEPLOY_TOKEN@git.example",
  "xoxb-your-bot-token",
  "sk-learn-upgrade-for-the-pipeline",
  "It begins with -----BEGIN PRIVATE KEY-----",
  "pair HDL-ABCD-EFGH-JKLM",
])("%s is nothing to warn of", (text) => expect(marksOf(text, createRedact({}))).toEqual([]));

test.each([
  ["postgres://app:Zq7x@Zq7x@db/app", "postgres://app:[redacted]@db/app"],
  ["<https://app:Zq7x@db|ada@db>", "<https://app:[redacted]@db|ada@db>"],
  ["http://localhost:3000?as=ada@example.com", "http://localhost:3000?as=ada@example.com"],
])("%s is stored as %s", (text, stored) => expect(createRedact({})(text)).toBe(stored));
