import { describe, expect, test } from "vitest";
import { SettingError } from "../../../core/config/settings.ts";
import { HEDDLE, startSlack } from "../../support/slack/index.ts";
import { connect, setUp, slackHost } from "./setup.ts";

describe.each([
  ["HTTP", false],
  ["Socket Mode", true],
])("over %s", (_, socketMode) => {
  test("messages, presses and commands are acknowledged only once stored", async () => {
    const { slack, host, general } = await setUp({ socketMode });
    const order = [];
    host.receive = async ([event]) => {
      // A round trip, in which an early acknowledgement would arrive.
      await fetch(`${slack.url}/api/api.test`);
      order.push(`stored ${event.text}`);
    };
    order.push((await general.say("hello")).status);
    order.push((await general.command("status")).body);
    const actions = [{ value: "stop", action_ts: slack.ts() }];
    const message = general.add({ bot_id: "B0HEDDLE" });
    const press = { type: "block_actions", user: { id: "U0ADA" }, channel: { id: general.id }, message, actions };
    order.push((await slack.deliver("interactive", press)).status);
    expect(order).toEqual(["stored hello", 200, "stored status", { response_type: "in_channel" }, "stored stop", 200]);
  });

  test("an event that could not be stored is left for Slack's retry", async () => {
    const { slack, host, general } = await setUp({ socketMode });
    const { receive } = host;
    host.receive = () => Promise.reject(new Error("The database is down"));
    const said = await general.say("hello", { silent: true });
    const first = said.redeliver(0);
    await expect.poll(() => host.logged.join()).toContain("The database is down");
    host.receive = receive;
    expect(await said.redeliver(1)).toEqual([200]);
    expect(slack.sockets.acks).toHaveLength(socketMode ? 1 : 0);
    slack.sockets.drop();
    expect(await first).toEqual([socketMode ? undefined : 503]);
    expect(host.events).toMatchObject([{ text: "hello" }]);
  });

  test("a start while Slack is down uses the identity that was saved", async () => {
    const { slack, host, channel, general, last } = await setUp({ socketMode });
    await channel.stop();
    await slack.down();
    expect((await connect(slack, host)).mention()).toBe("@heddle");
    await slack.up();
    await expect.poll(() => slack.sockets.open.length).toBe(socketMode ? 1 : 0);
    await general.say(`${HEDDLE} back?`);
    expect(last().ask).toBe("back?");
    expect(slack.calls("auth.test")).toHaveLength(1);
  });
});

test("the socket is opened again after a refresh, a break and a failed try, and closes at the stop", async () => {
  const { slack, channel, general } = await setUp({ socketMode: true });
  slack.fail("apps.connections.open", { drop: true });
  for (const end of [() => slack.sockets.refresh(), () => slack.sockets.drop()]) {
    const [old] = slack.sockets.open;
    end();
    await expect.poll(() => slack.sockets.open.some((socket) => socket !== old)).toBe(true);
    expect((await general.say("still there?")).status).toBe(200);
  }
  await channel.stop();
  await expect.poll(() => slack.sockets.open).toEqual([]);
});

test("Slack's checks of the address are answered", async () => {
  const { slack, host } = await setUp();
  const { body } = await slack.deliver("events_api", { type: "url_verification", challenge: "abc" });
  expect(body).toEqual({ challenge: "abc" });
  expect((await fetch(slack.target, { method: "POST", body: "ssl_check=1&token=x" })).status).toBe(200);
  expect(host.events).toEqual([]);
});

test("a request that is unsigned, wrongly signed, stale or too large is refused, and its words are not logged", async () => {
  const { slack, host, general } = await setUp();
  const event = { user: "U0ADA", text: "private words", ts: slack.ts() };
  const post = async (body) => (await fetch(slack.target, { method: "POST", body })).status;
  expect(await post(JSON.stringify({ event }))).toBe(401);
  expect((await general.announce(event, { secret: "another" })).status).toBe(401);
  expect((await general.announce(event, { time: Math.floor(Date.now() / 1000) - 600 })).status).toBe(401);
  expect(await post("x".repeat(5_000_000))).toBe(413);
  expect(host.events).toEqual([]);
  expect(host.logged.join()).toContain("SLACK_SIGNING_SECRET");
  expect(host.logged.join()).not.toContain("private words");
});

test("with no signing secret, HTTP events are refused", async () => {
  const { slack } = await setUp({ socketMode: true });
  expect((await fetch(slack.target, { method: "POST", body: "{}" })).status).toBe(403);
});

test.each([[{ type: "message", channel: "C1", ts: 7 }], [{ type: "pin_added" }], [{ type: 5 }]])(
  "an unreadable or unknown event gets a receipt and no retry: %j",
  async (event) => {
    const { slack, host } = await setUp();
    expect((await slack.event(event)).status).toBe(200);
    expect(host.events.map(({ kind, thread }) => [kind, thread])).toEqual([["other", undefined]]);
  },
);

test.each([
  [{ SLACK_BOT_TOKEN: "" }, "SLACK_BOT_TOKEN is missing"],
  [{ SLACK_SIGNING_SECRET: "" }, "SLACK_APP_TOKEN or SLACK_SIGNING_SECRET is missing"],
  [{ SLACK_BOT_TOKEN: "xoxp-a-user-token" }, "SLACK_BOT_TOKEN must be the Bot User OAuth Token"],
  [{ SLACK_APP_TOKEN: "xoxb-swapped" }, "SLACK_APP_TOKEN must be an app-level token"],
  [{ SLACK_API_URL: "nowhere" }, "SLACK_API_URL must be a URL"],
  [{ SLACK_APP_TOKEN: "xapp-revoked" }, "SLACK_APP_TOKEN is not accepted"],
])("%j stops the start", async (env, words) => {
  const error = await connect(await startSlack(), slackHost(), env).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SettingError);
  expect(error.message).toContain(words);
});
