import { randomUUID } from "node:crypto";
import { createWriteStream, existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { readSecret } from "../../../core/config/secret.ts";
import type { Settings } from "../../../core/config/settings.ts";
import { readMigrations, withConnection } from "../../../core/database/migrate.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { openDump, type Progress } from "./dump.ts";
import { printOf } from "./format.ts";
import { hasData, withDatabase } from "./reach.ts";

type Options = { withSecret: boolean; progress: Progress };

/** `to` is a stream, or the path of a file, which appears whole or not at all. */
export async function backUp(settings: Settings, to: string | Writable, { withSecret, progress }: Options) {
  if (!hasData(settings)) {
    const fix = "Set the HEDDLE_HOME or DATABASE_URL that Heddle runs with.";
    throw new Refusal("not_found", `There is no database in ${settings.home}. ${fix}`);
  }
  const migrations = await readMigrations();
  return withDatabase(settings, (url) =>
    withConnection(url, async (client) => {
      const { lines, tally, takenAt, leftOut } = await openDump(client, migrations, progress);
      const secret = secretOf(settings, withSecret);
      const write = (output: Writable) => pipeline(lines({ ...secret, tenant: settings.tenant }), createGzip(), output);
      await (typeof to === "string" ? writeWhole(to, write) : write(to));
      return { takenAt, ...tally, holdsSecret: secret.secretKey !== undefined, leftOut };
    }),
  );
}

/** A key that comes from a setting is the operator's to keep, like every other setting. */
function secretOf(settings: Settings, withSecret: boolean) {
  const path = join(settings.home, "secret.key");
  if (!withSecret && !settings.secretKey && !existsSync(path)) return {};
  const secretPrint = printOf(readSecret(settings));
  return { secretPrint, secretKey: withSecret && !settings.secretKey ? readFileSync(path, "utf8").trim() : undefined };
}

async function writeWhole(path: string, write: (output: Writable) => Promise<void>): Promise<void> {
  const draft = `${path}.${randomUUID().slice(0, 8)}.partial`;
  const discard = () => rmSync(draft, { force: true });
  process.on("exit", discard);
  try {
    await write(createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true }));
    renameSync(draft, path);
  } finally {
    process.off("exit", discard);
    discard();
  }
}
