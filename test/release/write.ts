/**
 * `npm run fixtures` writes the fixtures of package.json's version, and checks them. Every later version must accept them.
 * Run it last before a release, and never again for a version that is out.
 */

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { about } from "../../apps/bot/about.ts";
import { backUp } from "../../apps/bot/backup/backup.ts";
import { readSettings } from "../../apps/bot/settings.ts";
import { jsonSchemaOf } from "../../core/config/json-schemas.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { clientOf } from "../support/api.ts";
import { printedFields, surfaceOf } from "./surface.ts";
import { liveADay } from "./team-day.ts";
import { countRows, folderOf, startOpen, versions } from "./versions.ts";

const folder = folderOf(about.version);

const DOCUMENTS = { policy: "policy.yml", "repo-file": "heddle.yml", workflow: "workflow.yml" };

/** Work in passing, counts and notes that are made again, and codes that last minutes. */
const MAY_BE_EMPTY = `Attempt Bulletin Code Embedding Health HiddenSource Hold Pass Pause PrunedEvent Relay ReportOrder
  ReportRequest TopicMention Undigested Unindexed UnsealedAudit Watch`.split(/\s+/);

function unusedFields(schema, given, path = "") {
  const values = given.flat();
  return (schema.anyOf ?? [schema]).flatMap(({ items, properties = {}, additionalProperties: each }) => [
    ...(items ? unusedFields(items, values, path) : []),
    ...(each?.type ? unusedFields(each, values.flatMap(Object.values), `${path}.*`) : []),
    ...Object.entries(properties).flatMap(([key, inner]) => {
      const found = values.map((value) => value?.[key]).filter((value) => value !== undefined);
      return found.length > 0 ? unusedFields(inner, found, `${path}.${key}`) : `${path}.${key}`;
    }),
  ]);
}

// A new version begins with the documents of the last.
if (!existsSync(folder)) cpSync(folderOf(versions().at(-1)), folder, { recursive: true });

test("the documents use every field", () => {
  for (const [kind, name] of Object.entries(DOCUMENTS)) {
    const document = parse(readFileSync(`${folder}/${name}`, "utf8"));
    expect(unusedFields(jsonSchemaOf(kind), [document]), `Add these to ${folder}/${name}`).toEqual([]);
  }
});

test("writes the surface, the backup, and what the API answers of its data", { timeout: 500_000 }, async () => {
  const { heddle, api } = await startOpen();
  writeFileSync(`${folder}/surface.txt`, `${(await surfaceOf(heddle, api)).join("\n")}\n`);

  const { token } = await api("POST /tokens", { name: "kept", scopes: ["admin"] });
  await liveADay(heddle, clientOf(heddle.url, token), folder);
  const [threads, sessions] = [await heddle.db.thread.findMany(), await heddle.db.session.findMany()];
  const answers = {};
  for (const path of [
    "/approvals",
    "/doubts",
    "/policy/versions/1",
    "/roles/historian",
    ...threads.map(({ id }) => `/threads/${id}`),
    ...sessions.map(({ id }) => `/sessions/${id}`),
  ]) {
    answers[path] = await api(`GET ${path}`);
    expect(answers[path].status, path).toBe(200);
  }
  expect((await api("GET /audit/export")).status).toBe(200);
  await ensureBuild();
  const printed = await printedFields(heddle.env);
  await heddle.stop();
  // It names this machine, and a restore clears it.
  await heddle.db.health.deleteMany();

  const rows = await countRows(heddle.db);
  await backUp(readSettings(heddle.env), `${folder}/backup.gz`, { withSecret: true, progress() {} });
  writeFileSync(`${folder}/expected.json`, `${JSON.stringify({ token, rows, printed, answers }, null, 2)}\n`);
  execFileSync("node_modules/.bin/biome", ["format", "--write", `${folder}/expected.json`]);
  expect(Object.keys(rows).filter((table) => rows[table] === 0 && !MAY_BE_EMPTY.includes(table))).toEqual([]);
});

await import("./release.test.ts");
