import { expect, test } from "vitest";
import { verifyAudit } from "../../core/audit/verify.ts";
import { startApi } from "../support/api.ts";
import { acting } from "../support/authority.ts";
import { tool } from "../support/model.ts";

const DEAF = "rules:\n  - { name: deaf, do: ignore }\n";

test("an admin tests, saves and rolls back a policy, edits a Role and pauses, all on the record", async () => {
  const { admin } = await startApi();
  const { id, events } = await admin.ask("hello");
  expect((await admin(`GET /explain?event=${events[0].id}`)).receipts).toMatchObject([
    { rule: "requests", cost: { calls: 1 } },
  ]);
  expect((await admin("GET /budgets")).budgets).toContainEqual(expect.objectContaining({ budget: "total" }));

  expect(await admin("POST /policy/test", { source: DEAF, since: "2020-01-01T00:00:00Z" })).toMatchObject({
    changed: 1,
    changes: [{ to: { rule: "deaf" } }],
  });
  expect(await admin("PUT /policy", { source: "rulez: []" })).toMatchObject({
    status: 400,
    error: { problems: [{ line: 1, column: 1 }] },
  });
  expect(await admin("PUT /policy", { source: DEAF, base: 0 })).toMatchObject({ version: 1, author: "api:admin" });
  expect((await admin("PUT /policy", { source: "rules: []", base: 0 })).status).toBe(409);
  expect((await admin.ask("anyone?", id)).activity).toMatchObject({ state: "idle", ignoredBy: "deaf" });
  expect((await admin("GET /policy/diff?from=0")).diff).toContain("+  - { name: deaf");
  const { source } = await admin("POST /policy/rollback", { version: 0 });
  expect((await admin("GET /policy/versions/0")).source).toBe(source);
  expect((await admin("GET /policy/versions")).versions.map(({ version }) => version)).toEqual([2, 1]);
  expect((await admin("GET /policy/schema?of=repo-file")).title).toContain("heddle.yml");
  expect((await admin("GET /policy/presets")).presets.map(({ name }) => name)).toContain("company");

  const shipped = await admin("GET /roles/assistant");
  const edit = { source: `${shipped.source}\nBe brief.`, base: 1 };
  expect((await admin("PUT /roles/reviewer", edit)).status).toBe(400);
  expect(await admin("PUT /roles/assistant", edit)).toMatchObject({ version: 2 });
  expect((await admin("PUT /roles/assistant", edit)).status).toBe(409);
  expect(await admin("POST /roles/assistant/reset")).toMatchObject({ version: 3, source: shipped.source });
  expect((await admin("GET /roles/assistant/versions")).versions).toHaveLength(3);

  expect(await admin("POST /pause")).toMatchObject({ paused: true, author: "api:admin" });
  expect((await admin.ask("still there?", id)).activity.state).toBe("paused");
  expect(await admin("POST /resume")).toEqual({ status: 200, paused: false });
  expect((await admin.settled(id)).replies).toHaveLength(2);

  const lines = (await admin("GET /audit/export")).text.trimEnd().split("\n");
  expect(await verifyAudit(lines)).toMatchObject({ ok: true });
  const own = lines
    .map((line) => JSON.parse(line).record)
    .filter((each) => each?.kind === "setting" && each.actor === "api:admin");
  expect(own.map(({ action }) => action)).toEqual(["policy", "policy", "role", "role", "pause", "pause"]);
});

test("Approvals and doubts are seen and decided only by the asker's token or an admin's", async () => {
  const { admin, withToken, model } = await startApi();
  const source = "rules: [{ name: all, do: requests }]\ngrants: [{ tools: list_repositories, do: approve }]";
  await admin("PUT /policy", { source });
  const [asker, other] = [await withToken({ name: "asker" }), await withToken({ name: "other" })];
  model.script = acting(tool("list_repositories"), tool("escalate", { question: "Keep it?" }));

  const { id, activity, replies } = await asker.ask("Look around");
  const [approval] = (await asker("GET /approvals?state=pending")).approvals;
  expect(activity.state).toBe("waiting");
  expect(replies[0].buttons).toContainEqual({ label: "Approve", command: `approve ${approval.id}` });
  expect((await other("GET /approvals")).approvals).toEqual([]);
  const decide = `POST /approvals/${approval.id}/decide`;
  expect((await other(decide, { choice: "approve" })).status).toBe(403);
  expect((await asker(decide, { choice: "always" })).status).toBe(403);
  expect(await asker(decide, { choice: "approve" })).toMatchObject({ state: "approved", decidedBy: "api:asker" });
  expect((await admin(decide, { choice: "deny" })).status).toBe(409);

  expect((await asker.settled(id)).activity.state).toBe("waiting");
  const [doubt] = (await asker("GET /doubts")).doubts;
  expect((await other("GET /doubts")).doubts).toEqual([]);
  expect((await other(`POST /doubts/${doubt.id}/answer`, { ruling: "No." })).status).toBe(403);
  expect(await admin(`POST /doubts/${doubt.id}/answer`, { ruling: "Keep it for a year." })).toMatchObject({
    holder: null,
  });
  expect((await asker.settled(id)).replies.at(-1).text).toContain("Keep it for a year.");
});
