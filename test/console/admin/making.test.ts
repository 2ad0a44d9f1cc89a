import { expect, test } from "vitest";
import { underPolicy } from "../../support/authority.ts";
import { eventually } from "../../support/heddle.ts";
import { operationsOf } from "../operations.ts";

const WEEKLY = { repeat: "weekly", day: "2030-03-25", time: "09:00", timeZone: "Europe/Berlin" };

async function start() {
  const heddle = await underPolicy();
  heddle.model.script = () => "Noted.";
  await heddle.issue.comment("@heddle hello", { by: "grace" });
  await heddle.idle();
  const [ada, grace, mallory] = [
    await operationsOf(heddle),
    await operationsOf(heddle, "github:grace", "operator"),
    await operationsOf(heddle, "github:mallory", "operator"),
  ];
  const { id: placeId } = await heddle.db.place.findFirst({ where: { channel: "github" } });
  return { ...heddle, ada, grace, mallory, placeId };
}

test("a Memory that is added for a Place reaches its prompts, and takes trust there", async () => {
  const { ada, mallory, placeId, issue, model, idle } = await start();
  const rule = { placeId, kind: "rule", text: "Always name the zeppelin.", topic: "", importance: 4 };
  await expect(mallory.memory.add(rule)).rejects.toThrow(/^forbidden/);
  await ada.memory.add(rule);
  await expect(ada.memory.add(rule)).rejects.toThrow("already");
  await ada.memory.add({ ...rule, kind: "fact", placeId: "api:github:ada", text: "The zeppelin is a secret." });
  await issue.comment("@heddle what of the zeppelin?");
  await idle();
  const prompt = JSON.stringify(model.calls.at(-1));
  expect(prompt).toContain("Always name the zeppelin.");
  expect(prompt).not.toContain("is a secret");
});

test("a Schedule is made, changed and ended, and its owner hears what others do", async () => {
  const { ada, grace, mallory, placeId, issue, db, idle, services } = await start();
  const asked = { kind: "reminder", text: "Water the plants.", placeId, issue: issue.number, ...WEEKLY };
  const only = async () => (await ada.schedules.list()).schedules[0];
  const heard = async () => (await idle(), issue.answers.at(-1));
  await expect(mallory.schedules.add(asked)).rejects.toThrow(/^forbidden/);
  await expect(grace.schedules.add({ ...asked, issue: undefined })).rejects.toThrow("Name the issue");
  await expect(grace.schedules.add({ ...asked, repeat: "once", day: "2020-01-01" })).rejects.toThrow("has passed");
  await expect(grace.schedules.add({ ...asked, repeat: "cron", cron: "* * * * *" })).rejects.toThrow("15 minutes");
  await grace.schedules.add({ ...asked, placeId: "api:github:grace" });
  await expect(ada.schedules.add({ ...asked, placeId: "api:github:grace" })).rejects.toThrow("a DM of your own");
  await expect(ada.schedules.edit({ ...(await only()), text: "Mine now." })).rejects.toThrow("only its times");
  await grace.schedules.cancel(await only());
  expect(await db.effect.count({ where: { thread: { placeId: "api:github:grace" } } })).toBe(0);

  await grace.schedules.add(asked);
  const first = await only();
  expect(first.firings).toEqual(["Mon 25 Mar 2030 at 09:00", "Mon 1 Apr 2030 at 09:00", "Mon 8 Apr 2030 at 09:00"]);
  await expect(mallory.schedules.edit({ ...first, when: WEEKLY })).rejects.toThrow(/^forbidden/);
  await ada.schedules.edit({ ...first, when: { ...WEEKLY, time: "10:30" } });
  expect(await heard()).toMatch(/@grace ada has moved your Schedule .*Water the plants.*25 Mar 2030 at 10:30/);
  await expect(grace.schedules.edit({ ...first, text: "Feed the cat." })).rejects.toThrow(/^conflict/);
  expect(await only()).toMatchObject({ text: asked.text, creator: "github:grace" });
  await mallory.schedules.cancel(first);
  expect(await heard()).toMatch(/@grace .*mallory has ended your Schedule .*Water the plants/);

  await grace.schedules.add(asked);
  await issue.comment(`@heddle cancel ${(await only()).id}`, { by: "ada" });
  await idle();
  expect(issue.answers.slice(-2).join()).toMatch(/@grace ada has ended your Schedule/);

  // New words run with the rights of whoever wrote them.
  await grace.schedules.add(asked);
  await ada.schedules.edit({ ...(await only()), text: "Feed the cat." });
  expect(await heard()).toContain("reworded and taken over");
  const { id, creator } = await only();
  expect(creator).toBe("github:ada");
  await services.store.transaction(async (tx) => {
    await tx.db.schedule.update({ where: { id }, data: { nextAt: new Date() } });
    tx.wake("schedule", id);
  });
  await eventually(() => issue.answers.at(-1)).toContain("@ada Reminder: Feed the cat.");
});
