import { matchesName } from "../../policies/patterns.ts";
import { Refusal } from "../../policies/refusal.ts";
import { audit } from "../audit/audit.ts";
import type { GrantedLevel } from "../database/generated/client.ts";
import type { Tx } from "../database/store.ts";
import { type Person, personOf } from "../people/accounts.ts";
import { holdsServer, isToken } from "../people/actors.ts";
import { actorNamed, bindActor } from "../people/bindings.ts";
import type { Services } from "../services.ts";
import { changeRights } from "./removal.ts";
import { isAdmin, isShutOut, listAdmins } from "./trust.ts";

/** What a person may do in the console. Each level may do all that those before it may. */
const LEVELS = ["viewer", "operator", "admin"] as const;

export type Level = (typeof LEVELS)[number];

export const reaches = (level: Level, needed: Level): boolean => LEVELS.indexOf(level) >= LEVELS.indexOf(needed);

/** The highest of any of their linked accounts. Without one, they cannot sign in. */
export async function levelOf(services: Services, person: Person): Promise<Level | undefined> {
  if (isAdmin(services, person)) return "admin";
  if (isShutOut(services.live.policy, person)) return;
  const where = { actor: { in: person.accounts } };
  return (await services.store.db.levelGrant.findFirst({ where, orderBy: { level: "desc" } }))?.level;
}

/** Where an admin's level comes from. */
export function sourceOfAdmin({ admins, live }: Services, { id, names }: Person): string {
  if (matchesName(admins, names)) return "HEDDLE_ADMINS";
  if (matchesName(live.policy.trust.admins, names)) return "The policy";
  if (names.some(holdsServer)) return "The server's terminal";
  return isToken(id) ? "A token" : "An invitation";
}

/** It is the level of all their linked accounts, and `null` takes it away. Refuses what would not take effect. */
export async function setLevel(services: Services, account: string, level: GrantedLevel | null, by: string) {
  const { store, live } = services;
  const name = services.parseActor(account);
  const person = await personOf(store.db, await actorNamed(store.db, name));
  if (isAdmin(services, person))
    throw new Refusal(
      "conflict",
      `${sourceOfAdmin(services, person)} makes ${name} an admin, so nothing was changed. End that first.`,
    );
  if (level && isShutOut(live.policy, person))
    throw new Refusal("conflict", `The policy shuts ${name} out, under trust.untrusted, so nothing was changed.`);
  await store.transaction((tx) => changeRights(tx, services, by, () => storeLevel(tx, name, level, by)));
  return name;
}

async function storeLevel({ db }: Tx, name: string, level: GrantedLevel | null, by: string): Promise<void> {
  const actor = await (level ? bindActor : actorNamed)(db, name);
  const { accounts } = await personOf(db, actor);
  const { count } = await db.levelGrant.deleteMany({ where: { actor: { in: accounts } } });
  if (level) {
    await db.levelGrant.create({ data: { actor, level, grantedBy: by } });
  } else if (count === 0) {
    throw new Refusal("not_found", `${name} is neither a viewer nor an operator.`);
  }
  await audit(db, { kind: "setting", action: "level", subject: actor, outcome: level ?? "removed", actor: by });
}

export type Holder = { actor: string; level: Level; grantedBy?: string; grantedAt?: Date };

/** The admins first. They are named in the settings or the policy, or by pairing, and not here. */
export async function listLevels(services: Services): Promise<Holder[]> {
  const admins = await listAdmins(services);
  const others = await services.store.db.levelGrant.findMany({
    where: { actor: { notIn: admins } },
    orderBy: [{ level: "desc" }, { actor: "asc" }],
  });
  return [...admins.map((actor) => ({ actor, level: "admin" as const })), ...others];
}
