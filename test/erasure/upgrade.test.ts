import { expect, test } from "vitest";
import { restore } from "../../apps/bot/backup/restore.ts";
import { readSettings } from "../../apps/bot/settings.ts";
import { readMigrations } from "../../core/database/migrate.ts";
import { auditMemory } from "../../features/memory/memory.ts";
import { hideSources, removeSources } from "../../features/recall/sources.ts";
import { folderOf } from "../release/versions.ts";
import { eventually } from "../support/heddle.ts";
import { createFolder } from "../support/product.ts";
import { createDatabase, query } from "../support/servers.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { setUp } from "./setup.ts";

async function upgrade({ env, db, settled }) {
  const { sql } = (await readMigrations()).find(({ name }) => name.endsWith("_erasures"));
  await query(env.DATABASE_URL, sql.slice(sql.indexOf("INSERT")));
  await eventually(() => db.erasure.count()).toBe(0);
  await settled();
}

test("what 0.1.0 hid, left of a deleted message or kept of a credential is gone after the upgrade", async () => {
  const { slack, db, env, playing, remember, placesOf, said, settled } = await setUp();
  const general = slack.channel({ name: "general" });
  await remember("The door word is quillwort.", () => general.say(`${HEDDLE} remember: the door word is quillwort`));
  await playing("It is quillwort.", () => general.say(`${HEDDLE} what is the door word?`));
  await playing("Vexmoor, I see.", () => general.say(`${HEDDLE} we are buying Vexmoor`));
  await playing("Poor Zanthorp.", () => general.say(`${HEDDLE} Zanthorp is leaving`));
  await playing("Expired.", () => general.say(`${HEDDLE} why is it refused?`));

  // The rows as 0.1.0 left them. Of the second Memory, which the muse made, only its hidden message is left.
  const eventOf = (words) => db.event.findFirstOrThrow({ where: { text: { contains: words }, actorKind: "person" } });
  const { id, sources } = await db.memory.findFirstOrThrow();
  await db.memory.deleteMany();
  await removeSources(db, [id]);
  await auditMemory(db, id, "forgotten", { actor: "slack:u0ada" });
  await hideSources(db, [...sources, (await eventOf("Vexmoor")).id]);
  const { seq: _, facts: __, ...deleted } = await eventOf("Zanthorp");
  await db.event.create({
    data: { ...deleted, id: "gone", key: "gone", subject: deleted.key, kind: "deletion", text: "" },
  });
  const pasted = await eventOf("refused");
  const text = `${"why ".repeat(16)}ghp_${"Zq7x".repeat(9)}`;
  await db.event.update({ where: { id: pasted.id }, data: { text } });
  await db.thread.update({ where: { id: pasted.threadId }, data: { title: `${text.slice(0, 79)}…` } });
  const { threadId, placeId } = pasted;
  const plan = { title: "Migrate", visibility: "team", hasOutsiders: false, autonomy: "start", state: "going" };
  await db.plan.create({
    data: { id: "pln_1", threadId, placeId, requester: pasted.actor, eventId: pasted.id, ...plan },
  });

  await upgrade({ env, db, settled });
  expect(await placesOf("quillwort|vexmoor|zanthorp|zq7x")).toEqual([]);
  expect(await said()).toEqual(
    expect.arrayContaining(["@heddle what is the door word?", "It is [erased].", "Expired."]),
  );
  expect(await db.plan.findFirst()).toMatchObject({ state: "dropped" });
});

test("the upgrade leaves a Schedule that a hidden message asked for, and a Memory that was told again", async () => {
  const { telegram, db, env, playing, remember, placesOf, settled } = await setUp();
  const dm = telegram.dm();
  const tell = () => remember("The door word is quillwort.", () => dm.say("remember: the door word is quillwort"));
  await tell();
  await playing("Done.", () => dm.say("forget about Vexmoor, and check Grafana every Monday"));
  const asked = await db.event.findFirstOrThrow({ where: { text: { contains: "Grafana" } } });
  const { id, sources, threadId, placeId, visibility, hasOutsiders } = await db.memory.findFirstOrThrow();
  await db.memory.deleteMany();
  await removeSources(db, [id]);
  await auditMemory(db, id, "forgotten", { actor: asked.actor });
  await hideSources(db, [...sources, asked.id]);
  await tell();
  const schedule = { text: "Check Grafana.", nextAt: new Date("2100-01-01") };
  const where = { eventId: asked.id, creator: asked.actor, threadId, placeId, visibility, hasOutsiders };
  await db.schedule.create({ data: { id: "sch_1", kind: "task", timeZone: "UTC", ...where, ...schedule } });

  await upgrade({ env, db, settled });
  expect(await db.schedule.findMany()).toMatchObject([schedule]);
  expect(await db.memory.findMany()).toMatchObject([{ text: "The door word is quillwort." }]);
  expect(await placesOf("vexmoor")).toEqual([]);
});

test("a backup of 0.1.0 is due for the same once it is restored", async () => {
  const DATABASE_URL = await createDatabase("TEMPLATE template0");
  const settings = readSettings({ DATABASE_URL, HEDDLE_HOME: createFolder() });
  await restore(settings, `${folderOf("0.1.0")}/backup.gz`, { name: "0.1.0", progress() {} });
  const due = await query(DATABASE_URL, `SELECT kind FROM "Erasure" JOIN "Lease" USING (id) WHERE "dueAt" <= now()`);
  expect(due).toEqual([{ kind: "upgrade" }]);
});
