import { expect, test } from "vitest";
import { connect, setUp } from "./setup.ts";

const TEAM = { visibility: "team", hasOutsiders: false };
const CLOSED = { visibility: "restricted", hasOutsiders: false };
const OUTSIDERS = { visibility: "restricted", hasOutsiders: true };

function hold(slack, method) {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  slack.intercept(method, () => held);
  return () => release();
}

test.each([
  [{}, TEAM],
  [{ is_private: true }, CLOSED],
  [{ is_private: true, is_mpim: true }, CLOSED],
  [{ members: ["heddle", "ada", "gus"] }, OUTSIDERS],
  [{ members: ["heddle", "ada", "gus"], is_private: true }, OUTSIDERS],
  [{ is_ext_shared: true }, OUTSIDERS],
])("a channel of %j is %j", async (options, expected) => {
  const { slack, last } = await setUp();
  await slack.channel({ name: "ops", ...options }).say("hello");
  expect(last().thread.place).toMatchObject({ name: "#ops", ...expected });
});

test("a DM is its owner's, and `direct` finds the same Thread", async () => {
  const { slack, channel, last } = await setUp();
  const direct = await channel.direct("slack:u0ada");
  await slack.dm("ada").say("hello");
  expect(last().thread).toMatchObject({ key: direct.key, place: { ...CLOSED, owner: "slack:u0ada" } });
  await slack.dm("gus").say("hello", { by: "gus" });
  expect(last().thread.place).toMatchObject({ ...OUTSIDERS, owner: "slack:u0gus" });
});

test("only full members of this workspace are trusted", async () => {
  const { slack, channel } = await setUp();
  slack.user("single", { is_ultra_restricted: true });
  slack.user("partner", { team_id: "T0OTHER" });
  slack.user("gone", { deleted: true });
  const trusted = [];
  for (const name of ["ada", "gus", "single", "partner", "gone", "heddle", "nobody"]) {
    if (await channel.trusts(`slack:u0${name}`)) trusted.push(name);
  }
  expect(trusted).toEqual(["ada"]);
});

test("look-ups are kept, and a large channel costs a few calls", async () => {
  const { slack, host } = await setUp();
  const crowd = Array.from({ length: 2500 }, (_, index) => slack.user(`p${index}`).name);
  const all = slack.channel({ members: ["heddle", "ada", ...crowd, "gus"] });
  await all.say("one");
  await all.say("two");
  await expect.poll(() => slack.calls("conversations.members").length).toBe(3);
  await all.say("three");
  expect(host.events.at(-1).thread.place).toMatchObject({ ...OUTSIDERS, name: `#${all.info.name}` });
  expect(slack.requests.length).toBeLessThan(12);
});

test("a change is stored before it is acknowledged", async () => {
  const { slack, host, general } = await setUp();
  await general.say("hello");
  await general.join("gus");
  await general.leave("gus");
  await slack.changeUser("grace", { is_restricted: true });
  await general.leave("grace");
  Object.assign(general.info, { name: "inner", is_private: true });
  await general.say("made private", { subtype: "channel_convert_to_private" });
  expect(host.joined).toMatchObject([OUTSIDERS, TEAM, OUTSIDERS, TEAM, { ...CLOSED, name: "#inner" }]);
});

test("a demotion that another process heard of ends trust here too", async () => {
  const { slack, host, channel } = await setUp();
  expect(await channel.trusts("slack:u0grace")).toBe(true);
  await connect(slack, host);
  await slack.changeUser("grace", { is_restricted: true });
  expect(await channel.trusts("slack:u0grace")).toBe(false);
});

test("a guest's message shows a joining that was missed", async () => {
  const { general, last } = await setUp();
  await general.say("hello");
  general.members.add("U0GUS");
  await general.say("hello", { by: "gus" });
  expect(last().thread.place).toMatchObject(OUTSIDERS);
});

test("a slow look-up holds up no acknowledgement and replaces nothing, and is stored when it ends", async () => {
  const { slack, host, general, last } = await setUp();
  const release = hold(slack, "conversations.members");
  expect((await general.say("hello")).status).toBe(200);
  expect(last().thread.place).toMatchObject({ ...OUTSIDERS, name: "#general", asOf: new Date(0) });
  release();
  await expect.poll(() => host.joined).toMatchObject([TEAM]);
});

test("a look-up that fails in passing replaces nothing, unless a guest has spoken", async () => {
  const { slack, host, general, last } = await setUp();
  slack.fail("conversations.info", { status: 500, times: 1000 });
  await general.say("hello");
  await general.join("grace");
  await general.leave("grace");
  expect([last().thread.place, ...host.joined].map(({ asOf }) => Number(asOf))).toEqual([0, 0, 0]);
  await general.say("hello", { by: "gus" });
  expect(last().thread.place).toMatchObject(OUTSIDERS);
  expect(Number(last().thread.place.asOf)).toBeGreaterThan(0);
});

test.each([
  ["fails", (slack) => slack.fail("conversations.info", { status: 500, times: 2 })],
  ["is slow", (slack) => hold(slack, "conversations.info")],
])("when the look-up after a guest's joining %s, the channel is narrowed at once", async (_, disturb) => {
  const { slack, host, general, last } = await setUp();
  await general.say("hello");
  const release = disturb(slack);
  await general.join("gus");
  expect(host.joined[0]).toMatchObject({ ...OUTSIDERS, name: "#general" });
  release?.();
  await expect.poll(() => host.joined[1]).toMatchObject(OUTSIDERS);
  const times = [last().thread.place, ...host.joined].map(({ asOf }) => Number(asOf));
  expect(times[1]).toBeGreaterThanOrEqual(times[0]);
  expect(times[2]).toBeGreaterThan(times[1]);
});

test("Heddle leaves on removal, archiving and uninstalling", async () => {
  const { slack, host, general } = await setUp();
  const old = slack.channel();
  await general.leave("heddle");
  await old.archive();
  await slack.event({ type: "app_uninstalled" });
  expect(host.left).toEqual([{ channel: general.id }, { channel: old.id }, {}]);
});

test("a slash command stays in its channel while the members are being looked up", async () => {
  const { slack, general, last } = await setUp();
  const release = hold(slack, "conversations.members");
  expect((await general.command("status")).body).toEqual({ response_type: "in_channel" });
  expect(last()).toMatchObject({ ask: "status", thread: { address: { channel: general.id } } });
  release();
});

test("a slash command runs nowhere until Slack says whether Heddle is in the channel", async () => {
  const { slack, host, general } = await setUp();
  const release = hold(slack, "conversations.info");
  expect((await general.command("mute")).body.text).toContain("so I did nothing. Try again: /heddle mute");
  expect(host.events).toEqual([]);
  release();
  expect((await general.command("mute")).body).toEqual({ response_type: "in_channel" });
});
