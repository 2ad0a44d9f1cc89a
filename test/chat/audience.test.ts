import { expect, test } from "vitest";
import { audienceOf, mayRead, reachOf } from "../../core/audience/audience.ts";
import { unlink } from "../../features/accounts/linking.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, eventually, gate, until } from "../support/heddle.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { GRACE } from "../support/telegram/chat.ts";

test("a person's DMs are one Audience, which reads the team and what their accounts can", async () => {
  const { github, slack, telegram, db, services, link, settled } = await startEverywhere();
  await link("slack:u0grace", "telegram:1002", "github:grace");
  await github.repo({ name: "acme/api", visibility: "private" }).issue();
  await github.repo({ name: "acme/pay", visibility: "private", roles: { grace: "none" } }).issue();
  await slack.channel({ name: "general" }).say("hello");
  await slack.channel({ name: "board", is_private: true }).say("hello");
  await slack.dm("grace").say("status", { by: "grace" });
  await slack.dm("ada").say("status");
  telegram.dm(GRACE).say("status");
  telegram.dm().say("status");
  await settled();
  expect(telegram.dm(GRACE).answers).toEqual(["I have nothing under way here."]);

  const places = await db.place.findMany();
  async function readBy(name) {
    const reader = audienceOf(places.find((place) => place.name === name));
    const { visibilities, placeIds } = await reachOf(services, reader);
    const inReach = places.filter(({ id, visibility }) => placeIds.includes(id) || visibilities.includes(visibility));
    for (const place of places)
      expect(await mayRead(services, reader, audienceOf(place))).toBe(inReach.includes(place));
    return inReach.map((place) => place.name).sort();
  }
  const hers = ["#general", "@grace", "Telegram: Grace", "acme/api"];
  expect(await readBy("Telegram: Grace")).toEqual(hers);
  const asked = github.requests.length;
  expect(await readBy("@grace")).toEqual(hers);
  expect(github.requests).toHaveLength(asked);
  expect(await readBy("Telegram: Ada Lovelace")).toEqual(["Telegram: Ada Lovelace"]);
  expect(await readBy("#general")).toEqual(["#general"]);

  await services.store.transaction((tx) => unlink(tx, services, "telegram:1002", "slack:u0grace"));
  expect(await readBy("Telegram: Grace")).toEqual(["Telegram: Grace"]);
});

test("work in a channel that gains a guest reports nothing", async () => {
  const { slack, model } = await startEverywhere();
  const thinking = gate();
  model.script = delegating(() => thinking.opened.then(() => "The secret plan."));
  const general = slack.channel();
  await general.say(`${HEDDLE} what is the plan?`);
  await until(() => model.calls.length === 2);
  await general.join("gus");
  thinking.open();
  await eventually(() => general.answers).toEqual([expect.stringContaining("visible to more people")]);
});

test("work begun among guests reports when they have left, and reads from no space meanwhile", async () => {
  const { github, slack, model, db, services } = await startEverywhere({
    spaces: { team: ["slack:#general", "github:acme/api"] },
  });
  await github.repo({ name: "acme/api", visibility: "private" }).issue();
  const thinking = gate();
  model.script = delegating(() => thinking.opened.then(() => "The plan."));
  const general = slack.channel({ name: "general", members: ["heddle", "ada", "gus"] });
  await general.say(`${HEDDLE} what is the plan?`);
  await until(() => model.calls.length === 2);
  await general.leave("gus");
  const { place, ...session } = await until(() =>
    db.session.findFirst({ where: { place: { visibility: "team" } }, include: { place: true } }),
  );
  expect((await reachOf(services, audienceOf(place))).placeIds.length).toBeGreaterThan(1);
  expect((await reachOf(services, session)).placeIds).toEqual([place.id]);
  thinking.open();
  await eventually(() => general.answers).toEqual(["The plan."]);
});
