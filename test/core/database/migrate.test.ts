import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { SettingError } from "../../../core/config/settings.ts";
import { migrate } from "../../../core/database/migrate.ts";
import { diffSchema } from "../../../scripts/schema-diff.js";
import { createDatabase, query } from "../../support/servers.ts";

const createEmptyDatabase = () => createDatabase("TEMPLATE template0");
const notesIn = async (url) => (await query(url, "SELECT text FROM note")).map(({ text }) => text);
const FIRST = { "1_first": "CREATE TABLE note (text text); INSERT INTO note VALUES ('first');" };

function writeMigrations(migrations) {
  const folder = mkdtempSync(join(tmpdir(), "heddle-migrations-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, sql] of Object.entries(migrations)) {
    mkdirSync(join(folder, name));
    writeFileSync(join(folder, name, "migration.sql"), sql);
  }
  return folder;
}

describe("migrate", () => {
  test("applies each migration once, in order, when many start at once", async () => {
    const url = await createEmptyDatabase();
    const folder = writeMigrations({
      "2_second": "INSERT INTO note VALUES ('second'); SELECT pg_sleep(0.1)",
      ...FIRST,
    });
    await Promise.all(Array.from({ length: 6 }, () => migrate(url, folder)));
    await migrate(url, folder);
    expect(await notesIn(url)).toEqual(["first", "second"]);
  });

  test("undoes a failed migration whole, and applies it once mended", async () => {
    const url = await createEmptyDatabase();
    const insert = "INSERT INTO note VALUES ('second');";
    const broken = writeMigrations({ ...FIRST, "2_second": `${insert} SELECT 1/0;` });
    await expect(migrate(url, broken)).rejects.toThrow("Migration 2_second failed: division by zero");
    expect(await notesIn(url)).toEqual(["first"]);
    await migrate(url, writeMigrations({ ...FIRST, "2_second": insert }));
    expect(await notesIn(url)).toEqual(["first", "second"]);
  });

  test("runs a trigger whose body holds semicolons", async () => {
    const url = await createEmptyDatabase();
    const trigger = `
      CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.text = upper(NEW.text); RETURN NEW; END $$;
      CREATE TRIGGER shout BEFORE INSERT ON note FOR EACH ROW EXECUTE FUNCTION shout();
      INSERT INTO note VALUES ('привет');`;
    await migrate(url, writeMigrations({ ...FIRST, "2_trigger": trigger }));
    expect(await notesIn(url)).toEqual(["first", "ПРИВЕТ"]);
  });

  test("refuses a schema that is newer than the program", async () => {
    const url = await createEmptyDatabase();
    await migrate(url, writeMigrations({ ...FIRST, "2_later": "" }));
    const error = await migrate(url, writeMigrations(FIRST)).catch((error) => error);
    expect(error).toBeInstanceOf(SettingError);
    expect(error.message).toMatch(/newer Heddle.*2_later.*Upgrade/);
  });

  test("refuses a database that is not UTF-8", async () => {
    const url = await createDatabase("TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'");
    await expect(migrate(url)).rejects.toThrow(/DATABASE_URL .*LATIN1/);
  });
});

describe("drift", () => {
  test("the migrations give exactly the schema (if not: npm run migration -- NAME)", async () => {
    expect(await diffSchema(await createDatabase())).toBe("");
  });

  test("is seen in the condition of a partial index", async () => {
    const url = await createEmptyDatabase();
    const [preamble] = readFileSync("prisma/schema.prisma", "utf8").split(/^(?:enum|model) /m);
    const schemaWith = (condition) =>
      `${preamble}\nmodel Note {\n id Int @id\n due Int?\n @@index([id], where: raw("(due ${condition})"))\n}`;
    await migrate(url, writeMigrations({ "1_first": await diffSchema(url, schemaWith("IS NULL")) }));
    expect(await diffSchema(url, schemaWith("IS NULL"))).toBe("");
    expect(await diffSchema(url, schemaWith("IS NOT NULL"))).toMatch(/DROP INDEX.*CREATE INDEX.*due IS NOT NULL/s);
  });
});
