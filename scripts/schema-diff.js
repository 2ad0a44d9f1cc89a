import { readdirSync, readFileSync } from "node:fs";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum } from "@prisma/driver-adapter-utils";
import * as bindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import pg from "pg";
import { LEDGER_TABLE } from "../core/database/migrate.ts";
import { packagePath } from "../core/package-path.ts";

// Prisma's native schema engine is a download. Its WebAssembly twin comes from npm, and is loaded by hand.
const wasm = readFileSync(packagePath("node_modules/@prisma/schema-engine-wasm/schema_engine_bg.wasm"));
const { instance } = await WebAssembly.instantiate(wasm, { "./schema_engine_bg.js": bindings });
bindings.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start();

const CHAR_OID = 18;
/** Catalogue types that the stock adapter refuses ("char", name, and their arrays), to text and text[]. */
const TEXT_OIDS = new Map([
  [CHAR_OID, 25],
  [19, 25],
  [1002, 1009],
  [1003, 1009],
]);

/** An adapter that can read the catalogue. */
function createAdapterFactory(pool) {
  const factory = new PrismaPg(pool);
  const connect = factory.connect.bind(factory);
  factory.connect = async () => {
    const adapter = await connect();
    adapter.queryRaw = async (query) => {
      let characters = [];
      const reader = Object.create(adapter);
      reader.performIO = async () => {
        const types = { getTypeParser: (oid) => pg.types.getTypeParser(TEXT_OIDS.get(oid) ?? oid) };
        const result = await pool.query({ text: query.sql, values: query.args, rowMode: "array", types });
        characters = result.fields.map((field) => field.dataTypeID === CHAR_OID);
        for (const field of result.fields) field.dataTypeID = TEXT_OIDS.get(field.dataTypeID) ?? field.dataTypeID;
        return result;
      };
      const result = await Object.getPrototypeOf(adapter).queryRaw.call(reader, query);
      const columnTypes = result.columnTypes.map((type, index) =>
        characters[index] ? ColumnTypeEnum.Character : type,
      );
      return { ...result, columnTypes };
    };
    return adapter;
  };
  return bindMigrationAwareSqlAdapterFactory(factory);
}

const readSchema = () =>
  readdirSync(packagePath("prisma"))
    .filter((name) => name.endsWith(".prisma"))
    .map((name) => readFileSync(packagePath("prisma", name), "utf8"))
    .join("\n");

/** The SQL that would bring this database to the schema; empty where they agree. */
export async function diffSchema(databaseUrl, content = readSchema()) {
  const files = [{ path: "schema.prisma", content }];
  const pool = new pg.Pool({ connectionString: databaseUrl });
  try {
    const datamodels = [["schema.prisma", content]];
    const engine = await bindings.SchemaEngine.new({ datamodels }, () => {}, createAdapterFactory(pool));
    const { exitCode, stdout } = await engine.diff({
      from: { tag: "schemaDatasource", files, configDir: packagePath("prisma") },
      to: { tag: "schemaDatamodel", files },
      script: true,
      exitCode: true,
      filters: { externalTables: [`public.${LEDGER_TABLE}`], externalEnums: [] },
    });
    // Prisma wraps some changes in a transaction, whose COMMIT would end the migration's own.
    return exitCode === 0 ? "" : `${stdout.replace(/^(?:BEGIN|COMMIT);\n/gm, "").trim()}\n`;
  } finally {
    await pool.end();
  }
}
