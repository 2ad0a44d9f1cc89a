import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { catchUp } from "../../features/recall/catch-up.ts";
import { startEverywhere } from "../support/chats.ts";
import { tool } from "../support/model.ts";
import { query } from "../support/servers.ts";

/** Every table of every schema, and every file of the data folder, that holds a word in any case or as bytes. */
async function placesOf({ env, services }, word: string): Promise<string[]> {
  await catchUp(services);
  const tables = await query(
    env.DATABASE_URL,
    `SELECT format('%I.%I', schemaname, tablename) AS sql, tablename AS name FROM pg_tables
     WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`,
  );
  const dump = tables.map(({ sql, name }) => `SELECT '${name}' AS name FROM ${sql} AS row WHERE row::text ~* $1`);
  const rows = await query(env.DATABASE_URL, dump.join(" UNION "), [`${word}|${Buffer.from(word).toString("hex")}`]);
  const files = readdirSync(env.HEDDLE_HOME, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .filter(({ parentPath, name }) => new RegExp(word, "i").test(readFileSync(join(parentPath, name), "latin1")));
  return [...rows, ...files].map(({ name }) => name).sort();
}

/** Has whoever is asked make these calls, one to an answer, and then say the last. */
export const inTurn =
  (...moves) =>
  ({ called }) =>
    moves[Math.min(called.length, moves.length - 1)];

/** The same of a Session that the Router starts with this Role and brief. */
export const inRole =
  (role, brief, ...moves) =>
  (call) =>
    call.tools.includes("start_session") ? tool("start_session", { role, brief }) : inTurn(...moves)(call);

export const inSession = (brief, ...moves) => inRole("assistant", brief, ...moves);

export async function setUp(policy?, settings?) {
  const heddle = await startEverywhere(policy, settings);
  const { model, db, settled } = heddle;

  /** Says something while the model follows a script, and gives the message. */
  async function playing(script, say) {
    model.script = typeof script === "function" ? script : () => script;
    const message = await say();
    await settled();
    return message;
  }

  const remember = (text, say, reply = "Noted.") => playing(inTurn(tool("remember", { text }), reply), say);

  async function forget(words, say, reply = "Done.") {
    const { id } = await db.memory.findFirstOrThrow({ where: { text: { contains: words }, supersededBy: null } });
    return playing(inTurn(tool("forget", { id }), reply), say);
  }

  const said = async (where = {}) =>
    (await db.event.findMany({ where, orderBy: { seq: "asc" } })).map(({ text }) => text);

  return { ...heddle, playing, remember, forget, said, placesOf: (word) => placesOf(heddle, word) };
}
