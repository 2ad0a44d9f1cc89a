import { mkdirSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { migrate } from "../core/database/migrate.ts";
import { packagePath } from "../core/package-path.ts";
import { diffSchema } from "./schema-diff.js";
import { startScratchPostgres } from "./scratch-postgres.ts";

const { values, positionals } = parseArgs({ options: { empty: { type: "boolean" } }, allowPositionals: true });
const name = positionals.join("_");
if (!/^[\w-]+$/.test(name)) {
  console.error("Usage: npm run migration -- NAME [--empty]");
  console.error("Writes what the schema has gained since the last migration, or with --empty a file for your own SQL.");
  process.exit(1);
}

async function findChanges(): Promise<string> {
  const postgres = await startScratchPostgres();
  try {
    await migrate(postgres.url);
    return await diffSchema(postgres.url);
  } finally {
    await postgres.stop();
  }
}

mkdirSync(packagePath("prisma/migrations"), { recursive: true });
const sql = values.empty ? "" : await findChanges();
if (sql || values.empty) {
  const folder = `prisma/migrations/${new Date().toISOString().replace(/\D/g, "").slice(0, 14)}_${name}`;
  mkdirSync(packagePath(folder));
  writeFileSync(packagePath(folder, "migration.sql"), sql);
  console.log(`Wrote ${folder}/migration.sql`);
} else {
  console.log("The migrations already match the schema.");
}
