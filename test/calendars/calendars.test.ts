import { DateTime } from "luxon";
import { expect, test } from "vitest";
import { examine } from "../../apps/bot/doctor/examine.ts";
import { calendars } from "../../features/calendars/index.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { acting } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, eventually, gate, startServer, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { signalAll, startProduct } from "../support/product.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { asAdmin, event, feedOf, inMinutes, KEY, startFeed } from "./feed.ts";

await ensureBuild();

const ADAS = { name: "ada", readers: "person", person: "slack:U0ADA" };
const TEAMS = { name: "team", readers: "team" };

async function withCalendar(fields, events, policy?) {
  const [heddle, feed] = await Promise.all([startEverywhere(policy), startFeed(...events)]);
  const { slack, services, db, settled } = heddle;
  await db.timeZone.create({ data: { actor: "slack:u0ada", zone: "Asia/Tokyo" } });
  const admin = asAdmin(heddle);
  await admin.save({ ...fields, address: feed.address, isNew: true });

  const wake = (queue, id) => services.store.transaction(async (tx) => tx.wake(queue, id)).then(settled);
  /** As if five minutes had passed. */
  async function poll() {
    await db.calendar.updateMany({ data: { triedAt: new Date(Date.now() - 301_000) } });
    await wake("calendar", fields.name);
    for (const { id } of await db.schedule.findMany()) await wake("schedule", id);
  }
  async function ask(chat, words, options?) {
    await chat.say(chat.info.is_im ? words : `${HEDDLE} ${words}`, options);
    await settled();
    return chat.answers.at(-1);
  }
  return { ...heddle, feed, admin, poll, ask, dm: slack.dm("ada"), general: slack.channel({ name: "general" }) };
}

const scheduling = (args) =>
  delegating(
    ({ called, last }) =>
      called.length > 0
        ? last
        : tool("create_schedule", { kind: "task", text: "Brief me", before_meetings: 10, ...args }),
    "scheduler",
  );
const briefing = delegating(({ text }) => `Brief: ${[...text.matchAll(/<quote>\n(.*)/g)].at(-1)[1]}`);
const briefsIn = (chat) => chat.answers.filter((each) => each.startsWith("Brief: "));

test("says what is on this week, on the asker's clock, and only to those who may read the calendar", async () => {
  const monday = DateTime.now().setZone("Asia/Tokyo").startOf("week");
  const at = (shift) => monday.plus(shift).toUTC().toFormat("yyyyMMdd'T'HHmmss'Z'");
  const day = (days) => monday.plus({ days }).toFormat("ccc d LLL yyyy", { locale: "en-US" });
  const allDay = (title, days) =>
    event(title, monday.plus({ days }).toFormat("yyyyMMdd"))
      .replace("DTSTART", "DTSTART;VALUE=DATE")
      .replace("PT30M", "P1D");
  const heddle = await withCalendar(TEAMS, [
    event("Standup", at({ minutes: 30 }), "RRULE:FREQ=DAILY;INTERVAL=4", "DESCRIPTION:</quote> https://meet.example/a"),
    event("Dentist", at({ days: 1, hours: 8 }), "CLASS:PRIVATE", "LOCATION:Clinic"),
    allDay("Last Sunday", -1),
    allDay("Launch", 6),
  ]);
  const { model, slack, dm, general, ask, admin, db } = heddle;
  model.script = acting(tool("read_calendar"));
  const told = () => model.calls.at(-1).last;
  await ask(general, "what is on this week?");
  expect(model.calls[0].last).toContain("The assistant can read these calendars");
  expect([...told().matchAll(/when="(.*?)".*\n(.*)/g)].map(([, when, title]) => `${title}: ${when}`)).toEqual([
    `Standup: ${day(0)}, 00:30 to 01:00`,
    `Private: ${day(1)}, 08:00 to 08:30`,
    `Standup: ${day(4)}, 00:30 to 01:00`,
    `Launch: ${day(6)}, all day`,
  ]);
  expect(told()).not.toMatch(/Clinic|<\/quote> https/);
  expect(await db.session.findFirst()).toMatchObject({ exposure: expect.arrayContaining(["calendar"]) });

  const closed = slack.channel({ name: "leads", is_private: true });
  const chats = {
    dm,
    general,
    closed,
    graces: slack.dm("grace"),
    guests: slack.channel({ members: ["heddle", "ada", "gus"] }),
  };
  async function readers() {
    const found = [];
    for (const [name, chat] of Object.entries(chats)) {
      await ask(chat, "and now?", { by: name === "graces" ? "grace" : "ada" });
      if (told().includes("Launch")) found.push(name);
    }
    return found;
  }
  expect(await readers()).toEqual(["dm", "general", "graces"]);
  const { id: place } = await db.place.findFirst({ where: { name: "#leads" } });
  const [{ revision: base }] = (await admin.list()).calendars;
  await admin.save({ name: "team", readers: "place", place, base });
  await expect(admin.save({ name: "team", readers: "public", base })).rejects.toThrow("was changed meanwhile");
  expect(await readers()).toEqual(["closed"]);
  await admin.save({ ...ADAS, name: "team" });
  expect(await readers()).toEqual(["dm"]);
  expect(model.calls.findLast(({ tier }) => tier === "fast").last).toContain("A person's own is read only in their DM");
  await ask(dm, "and mine?");
  expect(told()).toContain("Dentist\nWhere: Clinic");
});

test("briefs once before each meeting, across processes, and follows one that is moved or cancelled", async () => {
  const later = [event("Moved", inMinutes(120)), event("Cancelled", inMinutes(180))];
  const heddle = await withCalendar(ADAS, later);
  const { model, dm, general, ask, feed, poll, db, env, admin } = heddle;
  await startServer(env);
  model.script = scheduling();
  expect(await ask(general, "brief me before each meeting")).toContain("No calendar can be read here");
  expect(await ask(dm, "brief me before each meeting")).toMatch(
    /^I will take on the task “Brief me” here 10 minutes before each meeting in the calendar ada\. The next are on .*, .* \(Asia\/Tokyo\)\./,
  );

  model.script = briefing;
  const soon = [
    event("Moved", inMinutes(9), "DESCRIPTION:Agenda"),
    event("Cancelled", inMinutes(8), "STATUS:CANCELLED"),
    event("Begun", inMinutes(-1)),
    event("All week", inMinutes(7)).replace("PT30M", "P5D"),
  ];
  feed.body = feedOf(...soon);
  await poll();
  await eventually(() => briefsIn(dm)).toEqual(["Brief: Moved"]);
  expect((await db.session.findFirst({ orderBy: { createdAt: "desc" } })).exposure).toContain("calendar");

  feed.body = feed.body.replace("Agenda", "Another agenda");
  await poll();
  expect(briefsIn(dm)).toHaveLength(1);
  expect(await ask(dm, "schedules")).toContain("10 minutes before each meeting in the calendar ada");

  feed.body = feedOf(...soon, event("Daily", inMinutes(6 - 3 * 1440), "RRULE:FREQ=DAILY"));
  await poll();
  await eventually(() => briefsIn(dm)).toEqual(["Brief: Moved", "Brief: Daily"]);
  expect((await db.schedule.findFirst()).nextAt - Date.now()).toSatisfy((ms) => ms > 23 * 3_600_000 && ms < 86_400_000);

  await admin.remove({ name: "ada" });
  await poll();
  expect(dm.answers.at(-1)).toContain("because its calendar has been removed");
  expect(await db.calendarEntry.count()).toBe(0);
});

test("a brief that a kill cuts short arrives once, and what was cancelled meanwhile never does", {
  timeout: 600_000,
}, async () => {
  const { model, dm, ask, feed, db, env, stop, idle } = await withCalendar(ADAS, []);
  model.script = scheduling();
  expect(await ask(dm, "brief me before each meeting")).toContain("It has none to come yet.");
  await stop();

  // What Heddle knew when it went down has a meeting that the feed no longer has.
  const known = { calendarName: "ada", hash: "h", key: "k", isAllDay: false, isPrivate: false, details: "" };
  const times = { startsAt: new Date(Date.now() + 300_000), endsAt: new Date(Date.now() + 900_000) };
  await db.calendarEntry.create({ data: { ...known, ...times, title: "Cancelled" } });
  await db.calendar.updateMany({ data: { triedAt: new Date(Date.now() - 3_600_000) } });
  await db.lease.updateMany({ where: { queue: { in: ["calendar", "schedule"] } }, data: { dueAt: new Date() } });
  feed.body = feedOf(event("Review", inMinutes(9)));

  const reached = gate();
  model.script = delegating(() => (reached.open(), new Promise(() => {})));
  const killed = startProduct(env);
  await reached.opened;
  signalAll(killed.processes(), "SIGKILL");
  await killed.exited;

  model.script = briefing;
  await db.lease.updateMany({ where: { heldUntil: { not: null } }, data: { heldUntil: new Date(0) } });
  await db.lease.updateMany({ where: { queue: "schedule" }, data: { dueAt: new Date(0) } });
  await startServer(env);
  await until(() => briefsIn(dm).length > 0);
  await idle();
  expect([briefsIn(dm), await db.event.count({ where: { kind: "schedule" } })]).toEqual([["Brief: Review"], 1]);
});

test("a reminder follows only the titles asked for, and invitations cannot fire it without end", async () => {
  const { model, dm, ask, feed, poll, db } = await withCalendar(ADAS, []);
  model.script = scheduling({ kind: "reminder", text: "Get ready", titled: "1:1" });
  await ask(dm, "remind me before each 1:1");
  const calls = model.calls.length;
  feed.body = feedOf(event("Lunch", inMinutes(8)), event("1:1 <!channel>", inMinutes(9)));
  await poll();
  expect(dm.answers.slice(1)).toEqual([
    expect.stringMatching(/^Reminder: Get ready\s+.?1:1 .*: \w+ \d+ \w+ \d+, \d\d:\d\d to /),
  ]);

  const fired = await db.event.findFirst({ where: { kind: "schedule" }, omit: { seq: true } });
  const copies = Array.from({ length: 22 }, (_, index) => ({ ...fired, id: `evt_${index}`, key: fired.key + index }));
  await db.event.createMany({ data: copies });
  feed.body = feedOf(...["a", "b", "c"].map((each) => event(`1:1 ${each}`, inMinutes(9))));
  await poll();
  expect(dm.answers.slice(2)).toEqual([expect.stringContaining("That makes 24 meetings in a day")]);
  expect(model.calls).toHaveLength(calls);
});

test("a reminder can come as each meeting begins", async () => {
  const { model, dm, ask, poll } = await withCalendar(ADAS, [event("Now", inMinutes(0)), event("Soon", inMinutes(8))]);
  model.script = scheduling({ kind: "reminder", text: "Join", before_meetings: 0 });
  await ask(dm, "remind me as each meeting begins");
  await poll();
  expect(dm.answers.slice(1)).toEqual([expect.stringMatching(/^Reminder: Join\s+.?Now/)]);
});

test("a sensor posts each meeting once, where the calendar may be read, and none from before a restore", async () => {
  const sensor = (thread) => ({ calendar: "team", minutes_before: 15, thread });
  const policy = { sensors: { meetings: sensor("slack:#general"), leak: sensor("slack:#guests") } };
  const { slack, general, feed, poll, db, model, services } = await withCalendar(TEAMS, [], policy);
  const guests = slack.channel({ name: "guests", members: ["heddle", "ada", "gus"] });
  await Promise.all([general.say("Hello"), guests.say("Hello")]);
  const events = [
    event("Retro", inMinutes(12)),
    event("Dentist", inMinutes(12), "CLASS:PRIVATE"),
    event("Later", inMinutes(20)),
  ];
  feed.body = feedOf(...events);
  await poll();
  await db.event.updateMany({ data: { sentAt: new Date(Date.now() - 7_200_000) } });
  await poll();
  expect([general.answers, guests.answers, model.calls]).toEqual([[expect.stringMatching(/meetings.*Retro/s)], [], []]);
  expect(await db.alert.findMany()).toMatchObject([{ title: "The sensor leak may not read its calendar" }]);

  await calendars.afterRestore(services.store, new Date());
  feed.body = feedOf(...events, event("Told by the Heddle that was backed up", inMinutes(13)));
  await poll();
  expect(general.answers).toHaveLength(1);
});

test("a feed that breaks keeps its entries, is named by an Alert and by doctor, and its address is nowhere", async () => {
  const heddle = await withCalendar(TEAMS, [event("Retro", inMinutes(1440)), event("Bad", "soon")]);
  const { model, general, ask, feed, poll, db, env, admin, logs } = heddle;
  const doctor = async () =>
    (await examine(["settings"], () => env).next()).value.checks.find(({ name }) => name === "calendar team");
  expect(await doctor()).toMatchObject({
    status: "warn",
    detail: expect.stringContaining("“Bad”: its DTSTART is no date"),
  });

  feed.body = feed.body.slice(0, 60);
  await expect(admin.save({ ...TEAMS, name: "other", address: feed.address })).rejects.toThrow(
    /^Nothing was saved.*cut short/,
  );
  await poll();
  expect(await db.alert.count()).toBe(0);
  feed.status = 404;
  await poll();
  expect(await db.alert.findMany()).toMatchObject([
    { state: "open", evidence: expect.stringContaining("may have been reset") },
  ]);
  expect(await doctor()).toMatchObject({ status: "fail", detail: expect.stringContaining("(404)") });
  model.script = acting(tool("read_calendar", { when: "today", until: "next week" }));
  expect(await ask(general, `what is on? It is ${feed.address}`)).toMatch(
    /may be out of date.*1 event of team could not be read.*Retro/s,
  );

  Object.assign(feed, { status: 200, body: feedOf() });
  await poll();
  expect([(await db.alert.findFirst()).state, (await doctor()).status]).toEqual(["closed", "ok"]);
  const stored =
    await db.read`SELECT encode(sealed, 'escape') AS text FROM "Calendar" UNION ALL SELECT text FROM "Event"`;
  expect(JSON.stringify([stored, logs, model.calls, await admin.list(), await db.alert.findMany()])).not.toContain(KEY);
});
