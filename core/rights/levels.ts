import { Refusal } from "../../policies/refusal.ts";
import { audit } from "../audit/audit.ts";
import type { GrantedLevel } from "../database/generated/client.ts";
import type { Tx } from "../database/store.ts";
import type { Person } from "../people/accounts.ts";
import { actorNamed, bindActor } from "../people/bindings.ts";
import type { Registry, Services } from "../services.ts";
import { changeRights, type Removing } from "./removal.ts";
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

/** `null` takes the level away. Returns the account. */
export async function setLevel(services: Registry & Removing, account: string, level: GrantedLevel | null, by: string) {
  const name = services.parseActor(account);
  await services.store.transaction((tx) => changeRights(tx, services, by, () => storeLevel(tx, name, level, by)));
  return name;
}

async function storeLevel({ db }: Tx, name: string, level: GrantedLevel | null, by: string): Promise<void> {
  const actor = await (level ? bindActor : actorNamed)(db, name);
  if (level) {
    const grant = { level, grantedBy: by, grantedAt: new Date() };
    await db.levelGrant.upsert({ where: { actor }, create: { actor, ...grant }, update: grant });
  } else if ((await db.levelGrant.deleteMany({ where: { actor } })).count === 0) {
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
