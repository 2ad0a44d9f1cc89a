import type { Db } from "../../core/database/client.ts";
import { nameOf } from "../../core/people/accounts.ts";
import { showThread } from "./places.ts";
import type { InThread } from "./reading.ts";

/** What each of these accounts is called. Anyone may choose any name, so the account stands beside it. */
export async function labelAccounts(db: Db, actors: (string | null | undefined)[]) {
  const known = [...new Set(actors.filter((actor) => typeof actor === "string"))];
  const names = new Map(await Promise.all(known.map(async (actor) => [actor, await nameOf(db, actor)] as const)));
  return (actor: string): string => {
    const name = names.get(actor) ?? actor;
    return [actor, actor.split(":")[1]].includes(name.toLowerCase()) ? actor : `${name} (${actor})`;
  };
}

/** What each of these rows' Threads is called. */
export async function labelThreads(db: Db, rows: InThread[]) {
  const ids = rows.flatMap(({ threadId }) => threadId ?? []);
  const threads = await db.thread.findMany({ where: { id: { in: ids } }, include: { place: true } });
  const names = new Map(threads.map((thread) => [thread.id, showThread(thread).name]));
  return (id: string) => ({ id, name: names.get(id) ?? id });
}
