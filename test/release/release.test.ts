import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { about } from "../../apps/bot/about.ts";
import { restore } from "../../apps/bot/backup/restore.ts";
import { readSettings } from "../../apps/bot/settings.ts";
import { verifyAudit } from "../../core/audit/verify.ts";
import { readSecret } from "../../core/config/secret.ts";
import { connect } from "../../core/database/client.ts";
import { createLog } from "../../core/logs/log.ts";
import { saveRole } from "../../core/policy/roles.ts";
import { checkPolicy } from "../../core/policy/versions.ts";
import { unseal } from "../../core/secrets/seal.ts";
import { inheritedFrom } from "../../core/sessions/sessions.ts";
import { saveWorkflow } from "../../features/workflows/workflows.ts";
import { parseRepoFile } from "../../policies/repo-file.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { clientOf } from "../support/api.ts";
import { eventually, startServer } from "../support/heddle.ts";
import { startModel } from "../support/model.ts";
import { createFolder } from "../support/product.ts";
import { createDatabase } from "../support/servers.ts";
import { missingFrom, printedFields, surfaceOf } from "./surface.ts";
import { countRows, folderOf, startOpen, versions } from "./versions.ts";

await ensureBuild();

// A failure here means that an upgrade would break someone's installation. Mend the product, and not the fixtures.

test("this version has its fixtures", () => expect(versions(), "Run npm run fixtures").toContain(about.version));

test("a promise may be added or loosened, but not dropped or tightened", () => {
  const promised = ["kept", "loosened", "dropped", "tightened (optional)"];
  expect(missingFrom(["added", "kept", "loosened (optional)", "tightened"], promised)).toEqual(promised.slice(2));
});

describe.each(versions())("of version %s", (version) => {
  const read = (name) => readFileSync(`${folderOf(version)}/${name}`, "utf8");

  test("the whole public surface is still there, and its documents are still taken", async () => {
    const { heddle, api } = await startOpen();
    const { services } = heddle;
    expect(missingFrom(await surfaceOf(heddle, api), read("surface.txt").trim().split("\n"))).toEqual([]);

    await saveRole(services, { source: read("SKILL.md"), author: "test" });
    expect(services.live.roles.get("historian")).toMatchObject({
      mayCall: ["assistant"],
      limits: { steps: 20, tokens: 500_000, minutes: 10 },
    });
    expect((await saveWorkflow(services, read("workflow.yml"), "test")).name).toBe("careful-fix");
    expect(checkPolicy(services, read("policy.yml")).rules[0].name).toBe("everything");
    expect(parseRepoFile(read("heddle.yml"), services.toolNames).checks).toBe("npm test");
  });

  test("the data opens whole, and the work that waited in it goes on", async () => {
    const { token, rows, printed, answers } = JSON.parse(read("expected.json"));
    const model = await startModel();
    const DATABASE_URL = await createDatabase("TEMPLATE template0");
    const env = { ...model.env, DATABASE_URL, HEDDLE_HOME: createFolder(), PORT: "0" };
    const settings = readSettings(env);
    await restore(settings, `${folderOf(version)}/backup.gz`, { name: version, moved: true, progress() {} });

    const db = connect(DATABASE_URL, createLog("silent", String));
    onTestFinished(() => db.$disconnect());
    const found = await countRows(db);
    expect(Object.keys(rows).filter((table) => !(found[table] >= rows[table]))).toEqual([]);
    expect(unseal(readSecret(settings), await db.storedSettings.findFirst()).GITHUB_CLIENT_ID).toBe("client");

    const api = clientOf((await startServer(env)).url, token);
    for (const [path, answer] of Object.entries(answers))
      expect.soft(await api(`GET ${path}`), path).toMatchObject(answer);
    expect(missingFrom(await printedFields(env), printed)).toEqual([]);
    const { results } = await api("GET /recall?q=deploys+friday");
    expect(results.map(({ text }) => text)).toContainEqual(expect.stringContaining("Nobody deploys on a Friday."));

    model.script = () => "After the upgrade.";
    const [approval, doubt] = [
      await db.approval.findFirst({ where: { state: "pending" } }),
      await db.doubt.findFirst(),
    ];
    await api(`POST /approvals/${approval.id}/decide`, { choice: "approve" });
    await api(`POST /doubts/${doubt.id}/answer`, { ruling: "The old one." });
    await eventually(() => db.session.count({ where: { result: "After the upgrade." } })).toBe(2);
    expect(model.calls.map(({ text }) => text).join()).toMatch(/Which repositories are there/);

    const verdict = await verifyAudit((await api("GET /audit/export")).text.split("\n"));
    expect(verdict).toMatchObject({ ok: true, roots: [expect.any(String)] });
    expect(verdict.entries).toBeGreaterThan(rows.AuditEntry);
  });
});

test("the work of 0.1.0 gets its kind, and counts as exposed unless its writers are known", async () => {
  const DATABASE_URL = await createDatabase("TEMPLATE template0");
  const settings = readSettings({ DATABASE_URL, HEDDLE_HOME: createFolder() });
  await restore(settings, `${folderOf("0.1.0")}/backup.gz`, { name: "0.1.0", moved: true, progress() {} });
  const db = connect(DATABASE_URL, createLog("silent", String));
  onTestFinished(() => db.$disconnect());

  const sessions = await db.session.findMany();
  expect([...new Set(sessions.map(({ role, kind }) => `${role}: ${kind}`))].sort()).toEqual([
    "assistant: work",
    "coder: work",
    "conductor: run",
    "inspector: verdict",
    "planner: work",
    "reviewer: review",
    "reviewer: review_part",
    "scheduler: work",
    "verifier: review_part",
  ]);
  for (const { id } of sessions) expect(await inheritedFrom(db, id)).toEqual({ steerers: [], exposure: ["unknown"] });

  const named = await db.place.findMany({ where: { hasUniqueName: true }, distinct: "channel" });
  expect(named.map(({ channel }) => channel).sort(), "a policy still knows these by name").toEqual(["github", "slack"]);

  const marks = async (table, where?) => [
    ...new Set((await table.findMany({ where })).map(({ exposure }) => exposure.join())),
  ];
  const reaction = { content: { path: ["kind"], equals: "reaction" } };
  expect({
    artifacts: await marks(db.artifact),
    doubts: await marks(db.doubt),
    reports: await marks(db.effect, { journalId: { startsWith: "ses_" }, NOT: reaction }),
    routersAnswers: await marks(db.effect, { journalId: { startsWith: "trn_" } }),
    schedules: await marks(db.schedule),
    tasks: await marks(db.task),
  }).toEqual({
    artifacts: ["unknown"],
    doubts: ["unknown"],
    reports: ["unknown"],
    routersAnswers: [""],
    schedules: ["slack:u0grace"],
    tasks: ["github:ada"],
  });
});
