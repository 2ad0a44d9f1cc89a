import { Refusal } from "../../policies/refusal.ts";
import type { Policy } from "../../policies/schema.ts";
import { openAlert } from "../alerts/alerts.ts";
import type { Db } from "../database/client.ts";
import type { Tx } from "../database/store.ts";

/*
 * People name accounts by login. Each such login is bound to the account that has it then, or else to the first
 * that is seen with it. The binding outlasts the naming, so that a rollback of the policy cannot make another.
 */

/** Neither a pattern, nor an actor that carries its id. One that cannot change hands stays bound to itself. */
const LOGIN = /^[a-z]+:[\w-]+(?:\[bot\])?$/;

/** Changes to who is who, and to who has what, go one at a time. */
export const lockPeople = (db: Db) => db.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('heddle accounts'))`;

async function ensureBindings(db: Db, logins: string[]): Promise<void> {
  await lockPeople(db);
  await db.send`
    INSERT INTO "Binding" (login, actor, "isOpen")
    SELECT login,
      coalesce(holder.actor, (SELECT login WHERE NOT EXISTS (SELECT FROM "Identity" WHERE actor = named.login))),
      holder.actor IS NULL
    FROM unnest(${logins}::text[]) AS named (login) LEFT JOIN "Identity" holder USING (login)
    ON CONFLICT DO NOTHING`;
}

/** Binds every login that the settings and the policy name. */
export async function bindNamed(tx: Tx, admins: string[], { trust, rules, grants }: Policy): Promise<void> {
  const lists = [admins, trust.admins, trust.trusted, trust.untrusted];
  const names = [...lists, ...rules.map(({ when }) => when.actor), ...grants.map(({ actor }) => actor)];
  const logins = names.flatMap((list = []) => list.map((name) => name.toLowerCase())).filter((it) => LOGIN.test(it));
  await ensureBindings(tx.db, logins);
  const changed = await tx.db.write<{ login: string; isNamed: boolean }>`
    UPDATE "Binding" SET "isNamed" = NOT "isNamed" WHERE "isNamed" <> (login = ANY(${logins}::text[]))
    RETURNING login, "isNamed"`;
  const added = changed.filter(({ isNamed }) => isNamed).map(({ login }) => login);
  if (added.length === 0) return;
  for (const mismatch of await listMismatches(tx.db)) if (added.includes(mismatch.login)) await alertOf(tx, mismatch);
}

/** The actor that a typed account stands for. One that nobody has used yet stands for itself. */
export async function actorNamed(db: Db, name: string): Promise<string> {
  const [found] = await db.read<{ actor: string }>`
    SELECT coalesce((SELECT actor FROM "Binding" WHERE login = ${name}),
      (SELECT actor FROM "Identity" WHERE login = ${name}), ${name}) AS actor`;
  return found?.actor ?? name;
}

/** As `actorNamed`, for an account that is being given something. Call it in a transaction. */
export async function bindActor(db: Db, name: string): Promise<string> {
  if (!LOGIN.test(name)) return name;
  await ensureBindings(db, [name]);
  const { actor } = await db.binding.findUniqueOrThrow({ where: { login: name } });
  if (actor) return actor;
  throw new Refusal(
    "conflict",
    `The account that was ${name} has another login now. Write that one, or have the new ${name} write to me once.`,
  );
}

/** The login stands for this actor from now on, and a level that was given under it goes along. */
export async function pointAt(db: Db, login: string, actor: string): Promise<void> {
  const before = (await db.binding.findUnique({ where: { login } })) ?? { actor: login };
  await db.binding.upsert({
    where: { login },
    create: { login, actor, isOpen: false },
    update: { actor, isOpen: false },
  });
  if (!before.actor || before.actor === actor) return;
  await db.send`
    WITH moved AS (DELETE FROM "LevelGrant" WHERE actor = ${before.actor} RETURNING *)
    INSERT INTO "LevelGrant" (actor, level, "grantedBy", "grantedAt")
    SELECT ${actor}, level, "grantedBy", "grantedAt" FROM moved ON CONFLICT DO NOTHING`;
}

/** `holder` has the login now. It stands for another account, whose own login is `ownerLogin` where that is known. */
export type Mismatch = { login: string; holder: string; userId: string; ownerLogin: string | null };

/** The logins that have changed hands while something is held under them. */
export function listMismatches(db: Db, login?: string): Promise<Mismatch[]> {
  return db.$queryRaw`
    SELECT holder.login, holder.actor AS holder, holder."userId",
      (SELECT login FROM "Identity" WHERE actor = bound.owner) AS "ownerLogin"
    FROM "Identity" holder LEFT JOIN "Binding" binding USING (login),
      LATERAL (SELECT coalesce(binding.actor, holder.login) AS owner) bound
    WHERE (${login ?? null}::text IS NULL OR holder.login = ${login ?? null}) AND bound.owner <> holder.actor
      AND (binding."isNamed" OR bound.owner IN (
        SELECT actor FROM "LevelGrant" UNION ALL SELECT actor FROM "Account"
        UNION ALL SELECT person FROM "ApiToken" WHERE "revokedAt" IS NULL
        UNION ALL SELECT owner FROM "Runner" WHERE hash IS NOT NULL
        UNION ALL SELECT creator FROM "Schedule" WHERE "nextAt" IS NOT NULL))
    ORDER BY holder.login`;
}

export const mismatchKey = (login: string): string => `login:${login}`;

export async function alertOfMismatch(tx: Tx, login: string): Promise<void> {
  for (const mismatch of await listMismatches(tx.db, login)) await alertOf(tx, mismatch);
}

function alertOf(tx: Tx, { login, userId, ownerLogin }: Mismatch): Promise<void> {
  return openAlert(tx, {
    key: mismatchKey(login),
    title: `The login ${login} belongs to another account now`,
    evidence:
      `Its id is ${userId.split(":")[1]}, which is not the id that ${login} was bound to. ` +
      (ownerLogin ? `The earlier account is now ${ownerLogin}, and keeps its rights. ` : "") +
      `If the new account should have them, run \`heddle rebind ${login}\`, or press Rebind under Settings, People.`,
    done: `The new account gets nothing that was given to ${login}.`,
  });
}
