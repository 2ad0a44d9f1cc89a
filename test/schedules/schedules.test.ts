import { expect, test } from "vitest";
import { underPolicy } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, eventually, startServer } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

const DAY_MS = 86_400_000;
const ALWAYS_QUIET = { quiet_hours: { from: "00:00", to: "23:59", time_zone: "UTC" } };

const create = (args) => tool("create_schedule", { kind: "reminder", text: "Renew the certificate", ...args });
const daily = (args?) => create({ cron: "0 9 * * *", time_zone: "UTC", ...args });
const scheduling = (...calls) => delegating((call) => (call.called.length > 0 ? call.last : calls), "scheduler");

/** As if their time had come, this long ago. */
const makeDue = ({ services }, agoMs = 0) =>
  services.store.transaction(async ({ db, wake }) => {
    const data = { nextAt: new Date(Date.now() - agoMs) };
    const due = await db.schedule.updateManyAndReturn({ where: { nextAt: { not: null } }, data });
    for (const { id } of due) wake("schedule", id);
  });

test("the time zone is asked once, code confirms the times, and a reminder costs no model call", async () => {
  const heddle = await underPolicy(ALWAYS_QUIET);
  const { issue, model, db, idle, receipt } = heddle;
  const tomorrow = (call) => create({ day: "tomorrow", time_zone: call.called.length > 0 ? "Asia/Tokyo" : "" });
  model.script = delegating(tomorrow, "scheduler");
  await issue.comment("@heddle remind me tomorrow to renew the certificate", { by: "grace" });
  await eventually(() => issue.answers).toEqual([expect.stringMatching(/^Which time zone/)]);
  await issue.comment("Tokyo", { by: "grace" });
  await eventually(() => issue.answers[1]).toMatch(
    /^I will post the reminder “Renew the certificate” here on \w+ \d+ \w+ \d+ at 09:00 \(Asia\/Tokyo\).*`@heddle cancel schedule`/s,
  );
  await idle();
  expect((await db.schedule.findFirst()).nextAt.getUTCHours()).toBe(0);

  const calls = model.calls.length;
  await makeDue(heddle);
  await eventually(() => issue.answers[2]).toBe("@grace Reminder: Renew the certificate");
  await idle();
  expect([model.calls.length, await receipt("Time to post")]).toEqual([calls, "request: requests"]);

  model.script = scheduling(create({ time: "8:00" }), create({ in_minutes: 0.005, text: "Tea" }));
  await issue.comment("@heddle two more", { by: "grace" });
  await eventually(() => issue.answers.slice(3)).toEqual([
    expect.stringContaining("at 08:00 (Asia/Tokyo)"),
    expect.stringContaining("“Tea”"),
    "@grace Reminder: Tea",
  ]);
});

test("missed firings fire once across processes, marked late, until the creator cancels", async () => {
  const heddle = await underPolicy({}, { roles: { linus: "write" } });
  const { issue, model, db, idle, env } = heddle;
  await startServer(env);
  model.script = scheduling(daily());
  await issue.comment("@heddle remind me daily", { by: "grace" });
  await idle();
  await makeDue(heddle, 5 * DAY_MS);
  await idle();
  expect(issue.answers.slice(1)).toEqual([expect.stringMatching(/^@grace Reminder: .*Late: this was due on/s)]);
  const { id, nextAt } = await db.schedule.findFirst();
  expect(nextAt.getTime() - Date.now()).toSatisfy((ms) => ms > -60_000 && ms <= DAY_MS);
  expect(await db.lease.findMany({ where: { id } })).toMatchObject([{ dueAt: nextAt }]);

  const calls = model.calls.length;
  await issue.comment("@heddle schedules", { by: "linus" });
  await issue.comment(`@heddle cancel ${id}`, { by: "linus" });
  await idle();
  for (const words of [`cancel ${id}`, `cancel ${id}`, "schedules"])
    await issue.comment(`@heddle ${words}`, { by: "grace" });
  await idle();
  expect(issue.answers.slice(2)).toEqual([
    expect.stringContaining("1. For grace: post the reminder"),
    "Only whoever made that Schedule or an admin can cancel it.",
    expect.stringMatching(/^I have cancelled /),
    "There is no such Schedule, or it has ended.",
    expect.stringContaining("Nothing is scheduled here."),
  ]);
  expect([model.calls.length, await db.lease.count({ where: { id } })]).toEqual([calls, 0]);
});

test("a task runs as its creator, sets no Schedule itself, obeys the policy, and stops with their trust", async () => {
  const heddle = await underPolicy();
  const { issue, model, db, idle, setPolicy, receipt } = heddle;
  model.script = scheduling(daily({ kind: "task", text: "Check CI", cron: "*/30 * * * *" }));
  await issue.comment("@heddle check CI all the time", { by: "grace" });
  await eventually(() => issue.answers[0]).toMatch(/no more often than every 60 minutes/);
  model.script = scheduling(daily({ kind: "task", text: "Check CI" }));
  await issue.comment("@heddle check CI daily", { by: "grace" });
  await idle();

  await makeDue(heddle);
  await eventually(() => issue.answers[2]).toMatch(/cannot change Schedules/);
  expect(model.calls.findLast(({ tier }) => tier === "fast").last).toMatch(/To handle.*do it now: Check CI/s);
  const session = await db.session.findFirst({ orderBy: { createdAt: "desc" } });
  expect(session).toMatchObject({ requester: "github:grace", trust: "trusted" });

  await setPolicy({ rules: [{ name: "not-now", when: { event: "schedule" }, do: "ignore" }] });
  await makeDue(heddle);
  await idle();
  expect(await receipt("do it now")).toBe("ignore: not-now");

  await setPolicy({ trust: { members: false } });
  await makeDue(heddle);
  await idle();
  expect(issue.answers.slice(3)).toEqual([expect.stringMatching(/I have ended .* no longer trusted here/)]);
  expect(await db.schedule.findMany()).toMatchObject([{ nextAt: null }]);
});

test("Slack tells the time zone, a report goes to the channel, and a Schedule ends when its readers grow", async () => {
  const heddle = await startEverywhere();
  const { slack, model, db, settled } = heddle;
  slack.user("ada", { tz: "Europe/Berlin" });
  const general = slack.channel({ name: "general" });
  model.script = scheduling(create({ kind: "weekly_report", cron: "0 16 * * 5", top_level: true }));
  await general.say(`${HEDDLE} every Friday at 4, post the weekly report here`);
  await settled();
  expect(general.answers).toEqual([
    expect.stringMatching(
      /^I will post the weekly report in #general on (?:Fri .*? at 16:00, ){3}and so on \(Europe\/Berlin\)/,
    ),
  ]);

  const { id } = await db.schedule.findFirst();
  model.script = scheduling(create({ kind: "digest", cron: "0 9 * * 1", top_level: true, replaces: id }));
  await general.say(`${HEDDLE} make that a digest on Mondays`);
  await settled();
  model.script = () => "A quiet day.";
  await makeDue(heddle, DAY_MS);
  await settled();
  expect(general.answers.slice(1)).toEqual([
    expect.stringContaining("That replaces"),
    expect.stringContaining("Late:"),
  ]);
  expect(general.posted.at(-1).thread_ts).toBeUndefined();

  await db.place.updateMany({ where: { name: "#general" }, data: { hasOutsiders: true } });
  await makeDue(heddle);
  await eventually(() => general.answers[3]).toMatch(/I have ended .* more people can read this/);
});

test("a link that was typed for a reminder is live where that is posted", async () => {
  const heddle = await startEverywhere();
  const { slack, model, db, settled } = heddle;
  const text = "Renew it at https://certs.example/renew?id=7";
  model.script = scheduling(create({ text, in_minutes: 60, top_level: true }));
  await slack.channel({ name: "general" }).say(`${HEDDLE} remind the channel: ${text}`);
  await settled();
  await makeDue(heddle);
  const reminder = { state: "sent", content: { path: ["text"], string_contains: "Reminder:" } };
  await eventually(async () => (await db.effect.findFirst({ where: reminder }))?.content.text).toContain(text);
});

test("a rule is confirmed in words, fires once on two servers, and ends with its count", async () => {
  const heddle = await underPolicy();
  const { issue, model, db, idle, env } = heddle;
  await startServer(env);
  model.script = scheduling(create({ rule: "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;COUNT=2", time_zone: "Europe/Berlin" }));
  await issue.comment("@heddle remind me every other Tuesday, twice").then(idle);
  expect(issue.answers[0]).toMatch(/every 2 weeks on Tuesday at 9 AM for 2 times: on Tue [^,]+, Tue [^,]+ \(Europe/);
  const { id, nextAt, rule } = await db.schedule.findFirst();

  await makeDue(heddle);
  await eventually(() => issue.answers).toHaveLength(2);
  await idle();
  expect([issue.answers.length, (await db.schedule.findFirst()).nextAt]).toEqual([2, nextAt]);

  await db.schedule.update({ where: { id }, data: { rule: rule.replace(/\d{8}/, "20200107") } });
  await makeDue(heddle, 1000);
  await eventually(() => db.schedule.findFirst()).toMatchObject({ nextAt: null });
});
