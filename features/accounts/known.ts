import type { Db } from "../../core/database/client.ts";
import { personOf } from "../../core/people/accounts.ts";
import { holdsServer, isToken } from "../../core/people/actors.ts";
import { actorNamed } from "../../core/people/bindings.ts";
import { recognise } from "../../core/people/logins.ts";
import { bestNamed } from "../../core/people/names.ts";
import type { Services } from "../../core/services.ts";
import { Refusal } from "../../policies/refusal.ts";

const MAX_KNOWN = 1000;

/** The people who have most lately addressed Heddle, as they were then called. */
export async function listKnown(db: Db) {
  const known = await db.read<{ actor: string; name: string }>`
  SELECT actor, name FROM (
    SELECT DISTINCT ON (actor) actor, "actorName" AS name, "receivedAt" FROM "Event"
    WHERE addressed AND "actorKind" = 'person'
    ORDER BY actor DESC, "receivedAt" DESC) latest
  ORDER BY "receivedAt" DESC LIMIT ${MAX_KNOWN}`;
  return known.filter(({ actor }) => !isToken(actor) && !holdsServer(actor));
}

async function hasMet(db: Db, actor: string): Promise<boolean> {
  const rows = await db.read`
    SELECT FROM "Identity" WHERE actor = ${actor} UNION ALL SELECT FROM "Account" WHERE actor = ${actor}
    UNION ALL SELECT FROM "LevelGrant" WHERE actor = ${actor}
    UNION ALL SELECT FROM "Event" WHERE actor = ${actor} AND addressed LIMIT 1`;
  return rows.length > 0;
}

/** Refuses an account that may not be the one meant, or that neither Heddle nor its Channel knows. */
export async function verifyAccount({ store, channels, parseActor }: Services, typed: string): Promise<void> {
  const { db } = store;
  const login = parseActor(typed);
  const actor = await actorNamed(db, login);
  const isBare = !typed.includes(":");
  const namesakes = isBare ? bestNamed(typed, await listKnown(db), ({ name }) => [name]) : [];
  const { accounts } = await personOf(db, actor);
  const others = namesakes
    .filter((each) => !accounts.includes(each.actor))
    .map((each) => `${each.actor} for ${each.name}`);
  if (others.length > 0)
    throw new Refusal("invalid", `Say which account you mean: ${[...others.slice(0, 5), `or ${login}`].join(", ")}.`);
  if (await hasMet(db, actor)) return;

  const channel = channels.get(login.split(":")[0] ?? "");
  const unmet = new Refusal(
    "not_found",
    `Heddle does not know ${login}. Have them write to it once, and then pick them.`,
  );
  if (!channel?.findAccount) throw unmet;
  const place = await db.place.findFirst({ where: { channel: channel.name, joined: true } });
  // With no repository there is no way to ask yet. A login that is written in full is looked up once there is.
  if (!place && !isBare) return;
  if (!place) throw unmet;
  const account = await channel.findAccount(login, place);
  if (!account) throw new Refusal("not_found", `There is no account ${login}. Check its spelling.`);
  await recognise(store, [account]);
}
