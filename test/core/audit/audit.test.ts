import { text } from "node:stream/consumers";
import fc from "fast-check";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { audit } from "../../../core/audit/audit.ts";
import { exportAudit } from "../../../core/audit/export.ts";
import { hashOfEntry } from "../../../core/audit/format.ts";
import { deriveKeys, fingerprintOf, STATEMENTS } from "../../../core/audit/keys.ts";
import { seal, startSealing } from "../../../core/audit/seal.ts";
import { verifyAudit } from "../../../core/audit/verify.ts";
import { readSecret } from "../../../core/config/secret.ts";
import { connect } from "../../../core/database/client.ts";
import { createStore } from "../../../core/database/store.ts";
import { createLog } from "../../../core/logs/log.ts";
import { createDatabase } from "../../support/servers.ts";

const log = createLog("silent", (line) => line);
const keysOf = (letter) => deriveKeys(readSecret({ home: "", secretKey: letter.repeat(32) }));
const [keys, otherKeys] = [keysOf("a"), keysOf("b")];
const pin = fingerprintOf(keys.root.key);

async function open(afterwards = onTestFinished) {
  const client = connect(await createDatabase(), log);
  afterwards(() => client.$disconnect());
  const store = createStore(client, () => {});
  const record = (subject, name?) =>
    audit(store.db, {
      kind: "tool_call",
      action: "label_issue",
      subject,
      outcome: "done \0 \ud800 é",
      role: name && { name, version: 1 },
      actor: "github:ada",
      content: "private words",
    });
  const serve = async (own) => (await startSealing(store, own, log))();
  const lines = async (own = keys) => (await text(await exportAudit(store, own))).trimEnd().split("\n");
  await serve(keys);
  return { store, db: store.db, record, serve, lines };
}

test("racing sealers put each entry in the chain once, and the database refuses every change to it", async () => {
  const { store, db, record, lines } = await open();
  expect(await verifyAudit(await lines(), [pin])).toMatchObject({ ok: true, entries: 0 });
  await db.$executeRaw`
    INSERT INTO "UnsealedAudit" (entry) SELECT jsonb_build_object('subject', n) FROM generate_series(1, 1100) AS n`;
  await Promise.all([seal(store, keys), record("late", "reviewer"), seal(store, keys), seal(store, keys)]);
  const exported = await lines();
  expect(await verifyAudit(exported, [pin])).toMatchObject({ ok: true, entries: 1101, roots: [pin] });
  expect(new Set(exported.flatMap((line) => JSON.parse(line).record?.subject ?? [])).size).toBe(1101);
  expect(exported.join()).not.toContain("private words");
  for (const table of ['"AuditEntry"', '"AuditKey"']) {
    for (const sql of [`UPDATE ${table} SET key = 'x'`, `DELETE FROM ${table}`, `TRUNCATE ${table}`])
      await expect(db.$executeRawUnsafe(sql)).rejects.toThrow("append-only");
  }
});

test("a stray secret seals nothing; a server's new one raises an Alert and must be pinned", async () => {
  const { db, record, serve, lines } = await open();
  await record("before");
  await expect(lines(otherKeys)).rejects.toThrow("No server has used this secret");
  await lines();
  await serve(keys);
  expect(await db.alert.count()).toBe(0);
  await serve(otherKeys);
  await record("after");
  const [exported, otherPin] = [await lines(otherKeys), fingerprintOf(otherKeys.root.key)];
  expect((await db.alert.findFirst()).evidence).toContain(otherPin);
  expect(await verifyAudit(exported, [pin])).toMatchObject({ fault: "wrong_root", entry: 2 });
  expect(await verifyAudit(exported, [pin, otherPin])).toMatchObject({ ok: true, entries: 2 });
});

describe("an export of five entries", () => {
  let lines;
  /** The header and three keys come first. */
  const at = (seq) => seq + 3;

  beforeAll(async () => {
    let close;
    const opened = await open((work) => (close = work));
    for (const role of [undefined, "reviewer", "assistant", "reviewer", undefined]) await opened.record("ses_1", role);
    lines = await opened.lines();
    return close;
  });

  /** As someone who holds a signer's key would. */
  function forged(seq, signer, change = {}, by = keys) {
    const entry = JSON.parse(lines[at(seq)]);
    const fields = { ...entry, record: { ...entry.record, ...change }, key: by.of(signer).key };
    const hash = hashOfEntry(fields);
    return lines.with(
      at(seq),
      JSON.stringify({ ...fields, hash, signature: by.of(signer).sign(STATEMENTS.entry(hash)) }),
    );
  }

  test.each([
    ["a changed field", () => lines.with(at(3), lines[at(3)].replace("ada", "bob")), "changed", 3],
    ["an added field", () => lines.with(at(3), lines[at(3)].replace("{", '{"note":1,')), "changed", 3],
    ["a removed entry", () => lines.toSpliced(at(2), 1), "removed", 2],
    ["a removed first entry", () => lines.toSpliced(at(1), 1), "removed", 1],
    ["two entries swapped", () => lines.with(at(2), lines[at(4)]).with(at(4), lines[at(2)]), "reordered", 2],
    ["a repeated entry", () => lines.toSpliced(at(3), 0, lines[at(2)]), "reordered", 3],
    ["the last entries removed", () => lines.toSpliced(at(4), 2), "cut_off", 4],
    ["the end cut off", () => lines.slice(0, at(5)), "cut_off", 5],
    ["an end that claims fewer", () => [...lines.slice(0, at(5)), lines.at(-1).replace(":5,", ":4,")], "changed", 5],
    ["a line after the end", () => [...lines, lines[at(5)]], "changed", 6],
    ["another Role's signature", () => forged(2, "role:assistant"), "wrong_signer", 2],
    ["an uncertified key", () => forged(2, "role:reviewer", {}, otherKeys), "wrong_signer", 2],
    ["an entry that its own Role rewrote", () => forged(2, "role:reviewer", { actor: "x" }), "changed", 3],
    ["a last entry that its own signer rewrote", () => forged(5, "people", { actor: "x" }), "changed", 5],
    ["a key given to another Role", () => lines.with(2, lines[2].replace("assistant", "reviewer")), "changed", 1],
    ["an empty file", () => [], "unreadable", 1],
    ["another kind of file", () => ["rules: []"], "unreadable", 1],
  ])("names %s", async (_, alter, fault, entry) => {
    expect(await verifyAudit(alter(), [pin])).toMatchObject({ ok: false, fault, entry });
  });

  test("is intact with a byte-order mark, Windows line ends and blank lines", async () => {
    const saved = lines.with(0, `\uFEFF${lines[0]}`).flatMap((line) => [`${line}\r`, ""]);
    expect(await verifyAudit(saved, [pin])).toMatchObject({ ok: true, entries: 5 });
  });

  test("fails with any one character taken out", async () => {
    const whole = lines.join("\n");
    const property = fc.asyncProperty(fc.nat(whole.length - 1), async (index) => {
      const verdict = await verifyAudit((whole.slice(0, index) + whole.slice(index + 1)).split("\n"), [pin]);
      return !verdict.ok;
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
