import { onTestFinished } from "vitest";
import { openServices } from "../../apps/bot/services.ts";
import { reachOf } from "../../core/audience/audience.ts";
import { receive } from "../../core/events/intake.ts";
import { findHits } from "../../features/recall/recall.ts";
import { indexSources } from "../../features/recall/sources.ts";
import { borrowDatabase } from "../support/borrowed-database.ts";

/** Services with no server and no worker, so that nothing is indexed but by a search. */
export async function openRecall(env = {}) {
  const database = env.DATABASE_URL ? undefined : await borrowDatabase();
  const databaseUrl = database?.url ?? env.DATABASE_URL;
  const given = { logTo: { write() {} }, client: database?.connect(), backend: database?.backend };
  const { services, close } = await openServices({ ...env, DATABASE_URL: databaseUrl }, given);
  onTestFinished(close);
  const { db } = services.store;
  let count = 0;

  /** A Place's id begins with its visibility. A message has a Thread to itself unless one is named. */
  function eventOf(text, { place = "public:repo", thread = `thread ${++count}`, author = "ada", ...fields } = {}) {
    const visibility = place.split(":")[0];
    const where = { id: place, channel: "api", name: place, visibility, address: {}, asOf: new Date(0) };
    return {
      key: `message ${++count}`,
      channel: "api",
      kind: "message",
      thread: { key: thread, kind: "thread", address: {}, place: where },
      actor: { id: `api:${author}`, name: author, kind: "person" },
      sentAt: new Date("2024-03-01T12:00:00Z"),
      text,
      ...fields,
    };
  }
  const store = (events) => receive(services.store, services.log, events);
  const say = async (text, options?) => (await store([eventOf(text, options)]))[0];
  const index = (id, text, fields = {}) =>
    indexSources(db, [
      { id, text, kind: "memory", placeId: "public:repo", visibility: "public", at: new Date(), ...fields },
    ]);
  const hits = (query, options = {}) => findHits(services, { query, limit: 10, ...options });
  const texts = async (query, options?) => (await hits(query, options)).map(({ text }) => text);
  const from = async (id) => {
    const { visibility, hasOutsiders } = await db.place.findUniqueOrThrow({ where: { id } });
    return { reach: await reachOf(services, { placeId: id, visibility, hasOutsiders }) };
  };
  return { services, db, databaseUrl, eventOf, say, index, hits, texts, from };
}
