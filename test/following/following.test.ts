import { expect, test } from "vitest";
import { unsettledEffects } from "../../core/effects/effects.ts";
import { startEverywhere } from "../support/chats.ts";

test("a chat follows a repository's Events by filter: once each, where it may read them, and after quiet hours", async () => {
  const follow = [
    { event: "opened", label: "bug" },
    { event: "opened", text: "crash" },
  ];
  const chats = [{ place: "slack:*", repositories: ["acme/api", "acme/pay"], follow }];
  const { github, slack, model, db, setPolicy, settled } = await startEverywhere({ chats });
  const [open, secret] = [github.repo({ name: "acme/api" }), github.repo({ name: "acme/pay", visibility: "private" })];
  const general = slack.channel({ name: "general" });
  await general.say("hello");
  await slack.dm().say("status").then(settled);

  const issue = await open.issue({
    title: "A **crash**",
    body: "A crash, [here](https://example.com)",
    labels: ["bug"],
  });
  await issue.emit("opened");
  await open.issue({ title: "An idea" });
  await secret.issue({ title: "A private crash", labels: ["bug"] });
  await settled();
  expect(general.answers).toEqual([expect.stringMatching(/acme\/api#1 A \*\*crash\*\*.*opened, by ada.*\[here\]/)]);
  expect(slack.dm().answers).toHaveLength(1);
  expect(model.calls).toEqual([]);

  const hour = (offset) => `${(new Date().getUTCHours() + offset) % 24}:00`;
  await setPolicy({ chats, quiet_hours: { from: hour(23), to: hour(2), time_zone: "UTC" } });
  await open.issue({ title: "Another", labels: ["bug"] }).then(settled);
  expect(general.answers).toHaveLength(1);
  expect(await db.effect.count({ where: { state: "pending", unasked: true } })).toBe(1);
});

test("a stranger's chatter that a chat follows goes behind, and no backlog of notices holds up an answer", async () => {
  const chats = [{ place: "slack:*", repositories: "acme/api", follow: [{ event: "message" }] }];
  const hour = (offset) => `${(new Date().getUTCHours() + offset) % 24}:00`;
  const quiet = { from: hour(23), to: hour(2), time_zone: "UTC" };
  const { github, slack, db, settled } = await startEverywhere({ chats, quiet_hours: quiet });
  const issue = await github.repo({ name: "acme/api" }).issue();
  const general = slack.channel({ name: "general" });
  await general.say("hello").then(settled);
  await issue.comment("Me too", { by: "mallory" });
  await issue.comment("On it", { by: "grace" }).then(settled);
  const { id, threadId, content, madeBy, eventId, dueAt } = await db.effect.findFirst({ orderBy: { seq: "desc" } });
  expect((await unsettledEffects(db, threadId)).map((each) => [each.content.text, each.isBehind])).toEqual([
    [expect.stringContaining("On it"), false],
    [expect.stringContaining("Me too"), true],
  ]);

  const notice = { threadId, content, madeBy, eventId, dueAt, unasked: true };
  await db.effect.createMany({ data: Array.from({ length: 150 }, (_, at) => ({ ...notice, id: `${id}${at}` })) });
  const answer = await db.effect.create({ data: { ...notice, id: `${id}a`, unasked: false, dueAt: new Date() } });
  expect((await unsettledEffects(db, threadId)).map((each) => each.id)).toContain(answer.id);
});
