import { expect, test } from "vitest";
import { restore } from "../../apps/bot/backup/restore.ts";
import { readSettings } from "../../apps/bot/settings.ts";
import { readMigrations } from "../../core/database/migrate.ts";
import { auditMemory } from "../../features/memory/audit.ts";
import { hideSources, removeSources } from "../../features/recall/sources.ts";
import { folderOf } from "../release/versions.ts";
import { eventually } from "../support/heddle.ts";
import { createFolder } from "../support/product.ts";
import { createDatabase, query } from "../support/servers.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { setUp } from "./setup.ts";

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

  const { sql } = (await readMigrations()).find(({ name }) => name.endsWith("_erasures"));
  await query(env.DATABASE_URL, sql.slice(sql.indexOf("INSERT")));
  await eventually(() => db.erasure.count()).toBe(0);
  await settled();
  expect(await placesOf("quillwort|vexmoor|zanthorp|zq7x")).toEqual([]);
  expect(await said()).toEqual(
    expect.arrayContaining(["@heddle what is the door word?", "It is [erased].", "Expired."]),
  );
  expect(await db.plan.findFirst()).toMatchObject({ state: "dropped" });
});

test("a backup of 0.1.0 is due for the same once it is restored", async () => {
  const DATABASE_URL = await createDatabase("TEMPLATE template0");
  const settings = readSettings({ DATABASE_URL, HEDDLE_HOME: createFolder() });
  await restore(settings, `${folderOf("0.1.0")}/backup.gz`, { name: "0.1.0", progress() {} });
  const due = await query(DATABASE_URL, `SELECT kind FROM "Erasure" JOIN "Lease" USING (id) WHERE "dueAt" <= now()`);
  expect(due).toEqual([{ kind: "upgrade" }]);
});
