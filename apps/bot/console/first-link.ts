import type { Db } from "../../../core/database/client.ts";
import { terminalActor } from "../../../core/people/actors.ts";
import { createSignInLink } from "../../../core/people/passes.ts";

/** An admin's link to the setup guide, at a database's first start and never again: logs are kept, and read by many. */
export async function firstLink(db: Db, url: string): Promise<string | undefined> {
  const data = { key: "console:greeted", value: true };
  const { count } = await db.channelState.createMany({ data, skipDuplicates: true });
  const origin = url.replace(/\/\/(?:0\.0\.0\.0|\[::\]):/, "//localhost:");
  return count > 0 ? createSignInLink(db, origin, terminalActor(), "/setup") : undefined;
}
