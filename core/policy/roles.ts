import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { nearest, tidy } from "../../policies/document.ts";
import { Refusal } from "../../policies/refusal.ts";
import { parseRole, type Role } from "../../policies/role.ts";
import { audit } from "../audit/audit.ts";
import type { Db } from "../database/client.ts";
import type { RoleVersion } from "../database/generated/client.ts";
import type { Store } from "../database/store.ts";
import { packagePath } from "../package-path.ts";
import type { Services } from "../services.ts";

/** The author of every version that came with Heddle itself. */
const BUILT_IN = "heddle";

const toRole = ({ source, version }: RoleVersion): Role => ({ ...parseRole(source), version });

export function latestRoleVersions(db: Db): Promise<RoleVersion[]> {
  return db.$queryRaw`
    SELECT * FROM (SELECT DISTINCT ON (name) * FROM "RoleVersion" ORDER BY name, version DESC) AS latest WHERE NOT removed`;
}

export const listRoles = async (db: Db): Promise<Role[]> => (await latestRoleVersions(db)).map(toRole);

/** Newest first. */
export async function roleHistory(db: Db, name: string): Promise<[RoleVersion, ...RoleVersion[]]> {
  const [latest, ...earlier] = await db.roleVersion.findMany({ where: { name }, orderBy: { version: "desc" } });
  if (latest) return [latest, ...earlier];
  const names = (await latestRoleVersions(db)).map((role) => role.name);
  throw new Refusal("not_found", `There is no Role "${name}". Did you mean "${nearest(name, names)}"?`);
}

/** The version that a Session began with, whatever has come since. */
export async function getRole({ live, store }: Services, name: string, version: number): Promise<Role> {
  const current = live.roles.get(name);
  if (current?.version === version) return current;
  return toRole(await store.db.roleVersion.findUniqueOrThrow({ where: { name_version: { name, version } } }));
}

/** The Roles in these folders of the package, by name. */
export function readRoles(folders: string[]): Map<string, string> {
  const paths = folders.flatMap((folder) => readdirSync(packagePath(folder)).map((file) => packagePath(folder, file)));
  return new Map(paths.map((path) => [basename(path, ".md"), tidy(readFileSync(path, "utf8"))]));
}

/** An upgrade improves each built-in Role, but for one whose latest version is an admin's. */
export function ensureBuiltInRoles(store: Store, sources: ReadonlyMap<string, string>): Promise<void> {
  return store.transaction(async ({ db }) => {
    for (const [name, source] of sources) {
      await addVersion(db, name, (latest) =>
        !latest || latest.author === BUILT_IN ? { source, author: BUILT_IN } : undefined,
      );
    }
  });
}

/** `alongside` names the Roles that are being saved with it. */
export const checkRole = ({ live, toolNames }: Services, source: string, alongside: string[] = []) =>
  parseRole(source, { tools: toolNames, roles: [...live.roles.keys(), ...alongside] });

type RoleEdit = { source: string; author: string; base?: number; alongside?: string[] };

/** Creates or edits the Role that a SKILL.md names. An unchanged one makes no version. `base` as for a policy. */
export async function saveRole(services: Services, { source, author, base, alongside }: RoleEdit) {
  await services.live.refresh();
  return change(services, checkRole(services, source, alongside).name, base, { source: tidy(source), author });
}

/** Takes a built-in Role back to the shipped text, and to following upgrades. Any other Role is withdrawn. */
export async function resetRole(services: Services, name: string, actor: string, base?: number): Promise<RoleVersion> {
  const [{ source }] = await roleHistory(services.store.db, name);
  const shipped = services.builtInRoles.get(name);
  if (shipped) return change(services, name, base, { source: shipped, author: BUILT_IN, actor });
  const parent = [...services.live.roles.values()].find((role) => role.name !== name && role.mayCall.includes(name));
  if (parent) throw new Refusal("conflict", `${parent.name} may call ${name}. Take it out of that Role first.`);
  const { rules, approvals, reviews, grants, mcp } = services.live.policy;
  const servers = Object.values(mcp).map(({ roles }) => ({ role: roles }));
  const naming = [...rules, ...approvals.escalation, ...(reviews.specialists ?? []), ...grants, ...servers];
  if (naming.some((each) => typeof each === "object" && [each.role].flat().includes(name))) {
    throw new Refusal("conflict", `The policy names ${name}. Take it out of the policy first.`);
  }
  return change(services, name, base, { source, author: actor, removed: true });
}

type Next = { source: string; author: string; actor?: string; removed?: boolean };

type Write = (latest: RoleVersion | null) => Next | undefined;

async function change({ store, live }: Services, name: string, base: number | undefined, next: Next) {
  await store.transaction(({ db }) =>
    addVersion(db, name, (latest) => {
      if (base === undefined || base === (latest?.version ?? 0)) return next;
      throw new Refusal(
        "conflict",
        `${latest?.author} has saved version ${latest?.version} of ${name} since you began.`,
      );
    }),
  );
  await live.refresh();
  return (await roleHistory(store.db, name))[0];
}

export async function addVersion(db: Db, name: string, write: Write): Promise<void> {
  await db.$executeRaw`LOCK TABLE "RoleVersion" IN EXCLUSIVE MODE`;
  const latest = await db.roleVersion.findFirst({ where: { name }, orderBy: { version: "desc" } });
  const next = write(latest);
  if (!next) return;
  const { source, author, actor = author, removed = false } = next;
  const returnsToUpgrades = author === BUILT_IN && latest?.author !== BUILT_IN;
  if (source === latest?.source && removed === latest.removed && !returnsToUpgrades) return;
  const version = (latest?.version ?? 0) + 1;
  await db.roleVersion.createMany({ data: { name, version, source, author, removed } });
  const outcome = removed ? "removed" : "saved";
  const subject = `${name} version ${version}`;
  await audit(db, { kind: "setting", action: "role", subject, outcome, actor, content: source });
}
