import { matchesName } from "../../policies/patterns.ts";
import { type Policy, parsePolicy } from "../../policies/schema.ts";
import { openAlert } from "../alerts/alerts.ts";
import { audit } from "../audit/audit.ts";
import type { Db } from "../database/client.ts";
import type { Tx } from "../database/store.ts";
import { type Person, personOf } from "../people/accounts.ts";
import { API_PREFIX, apiPlaceId, holdsServer, isToken } from "../people/actors.ts";
import { bindNamed, lockPeople } from "../people/bindings.ts";
import type { Holding } from "../people/holdings.ts";
import { getPolicyVersion } from "../policy/versions.ts";
import type { Services } from "../services.ts";
import { LIVE, stopSessionFrom } from "../sessions/sessions.ts";
import { counted } from "../text.ts";
import { actorOf, withdrawToken } from "./tokens.ts";
import { isAdminUnder, isShutOut } from "./trust.ts";

/** `HEDDLE_ADMINS` as the server last started with it. A command run with other settings must remove nobody. */
const ADMINS = { key: "people:admins" };

/** What a person has been given by name. Whoever drops in this order has been removed. */
const RANKS = { shutOut: 0, nothing: 1, letIn: 2, console: 3, admin: 4 };

export type Removing = Pick<Services, "store" | "holdings">;

type Rights = { admins: string[]; policy: Policy; levelled: string[] };

async function readRights(db: Db): Promise<Rights> {
  const admins = ((await db.channelState.findUnique({ where: ADMINS }))?.value ?? []) as string[];
  const policy = parsePolicy((await getPolicyVersion(db)).source);
  return { admins, policy, levelled: (await db.levelGrant.findMany()).map(({ actor }) => actor) };
}

function rankOf({ admins, policy, levelled }: Rights, person: Person): number {
  if (isAdminUnder(admins, policy, person)) return RANKS.admin;
  if (isShutOut(policy, person)) return RANKS.shutOut;
  if (person.accounts.some((account) => levelled.includes(account))) return RANKS.console;
  return person.paired.length > 0 || matchesName(policy.trust.trusted, person.names) ? RANKS.letIn : RANKS.nothing;
}

/** Everyone who has something that a removal would take. */
async function listHolders(tx: Tx, holdings: Holding[]): Promise<string[]> {
  const rows = await tx.db.read<{ actor: string | null }>`
    SELECT actor FROM "Pass" UNION SELECT actor FROM "Code" WHERE kind = 'admin'
    UNION SELECT coalesce(person, ${API_PREFIX} || name) FROM "ApiToken" WHERE "revokedAt" IS NULL
    UNION SELECT author FROM "ApiToken"
    UNION SELECT requester FROM "Session" WHERE state IN ('running', 'waiting')`;
  const others = await Promise.all(holdings.map(({ holders }) => holders(tx)));
  return [...new Set([...rows.flatMap(({ actor }) => actor ?? []), ...others.flat()])];
}

const ranksOf = (db: Db, rights: Rights, actors: string[]) =>
  Promise.all(actors.map(async (actor) => rankOf(rights, await personOf(db, actor))));

/** Every change to who has what goes through here, so that whoever it removes loses their keys in the same commit. */
export async function changeRights<Result>(tx: Tx, services: Removing, by: string, change: () => Promise<Result>) {
  const { db } = tx;
  const holdings = await services.holdings();
  await lockPeople(db);
  const holders = await listHolders(tx, holdings);
  const before = await ranksOf(db, await readRights(db), holders);
  const result = await change();
  const rights = await readRights(db);
  await bindNamed(tx, rights.admins, rights.policy);
  const after = await ranksOf(db, rights, holders);
  for (const [index, actor] of holders.entries()) {
    const [was = 0, is = 0] = [before[index], after[index]];
    if (is < was) await remove(tx, holdings, actor, is === RANKS.shutOut, by);
    // A sign-in that an earlier version left behind must not come back with the level.
    else if (was < RANKS.console) await db.pass.deleteMany({ where: { actor } });
  }
  return result;
}

/** Call it as the server starts. Whoever has left `HEDDLE_ADMINS` since the last start is removed. */
export function takeAdmins(services: Services): Promise<void> {
  const { store, admins } = services;
  return store.transaction(async (tx) => {
    const { db } = tx;
    await lockPeople(db);
    await db.channelState.createMany({
      data: { ...ADMINS, value: await pastAdmins(db, await services.holdings()) },
      skipDuplicates: true,
    });
    await changeRights(tx, services, "HEDDLE_ADMINS", () =>
      db.channelState.update({ where: ADMINS, data: { value: admins } }),
    );
  });
}

/** Where no list is stored yet: whoever has made a token was an admin, unless another had given them an admin's token. */
async function pastAdmins(db: Db, holdings: Holding[]): Promise<string[]> {
  const others = await Promise.all(holdings.flatMap(({ makers }) => makers?.list(db) ?? []));
  const rows = await db.read<{ author: string | null }>`
    SELECT author FROM "ApiToken" WHERE "revokedAt" IS NULL UNION SELECT unnest(${others.flat()}::text[])
    EXCEPT SELECT person FROM "ApiToken" WHERE 'admin' = ANY(scopes) AND author <> person`;
  return rows
    .map(({ author }) => author ?? "")
    .filter((author) => author.includes(":") && !isToken(author) && !holdsServer(author));
}

async function remove(tx: Tx, holdings: Holding[], actor: string, isShut: boolean, by: string): Promise<void> {
  const { db } = tx;
  const { count: passes } = await db.pass.deleteMany({ where: { actor } });
  // They could accept their own invitation.
  await db.code.deleteMany({ where: { kind: "admin", actor } });
  const { tokens, speakers } = await revokeTokens(db, actor, by);

  // Elsewhere their work goes on with whatever rights they still have. Where only a token speaks, nobody can end it.
  const placeId = isShut ? undefined : { in: speakers.map(apiPlaceId) };
  const lost = tokens.length > 0 ? [`Tokens: ${tokens.join(", ")}. \`heddle token create NAME\` replaces one.`] : [];
  for (const { end } of holdings) lost.push(...(await end(tx, { actor, speakers, placeId, by })));
  const theirs = { requester: { in: speakers }, state: { in: LIVE } };
  const sessions = await db.session.findMany({ where: { ...theirs, placeId, parentId: null } });
  for (const session of sessions) await stopSessionFrom(tx, session, "the removal of whoever asked for it");
  await db.session.updateMany({ where: { ...theirs, trust: "admin" }, data: { trust: "trusted" } });

  const outcome = `removed, with ${counted(passes, "sign-in")}`;
  await audit(db, { kind: "setting", action: "person", subject: actor, outcome, actor: by });
  if (lost.length === 0) return;
  const title = `Removing ${actor} ended what they held or had made`;
  await openAlert(tx, { key: `removed:${actor}`, title, evidence: lost.join("\n") });
}

/** Whoever made a token has seen it, and so each that it has made in turn. `speakers` are the actor and those tokens. */
async function revokeTokens(db: Db, actor: string, by: string) {
  // What a token made outlasts the token.
  const all = await db.apiToken.findMany({ orderBy: { name: "asc" } });
  const speakers = new Set([actor]);
  const isTheirs = (token: (typeof all)[number]) => speakers.has(token.author) || actorOf(token) === actor;
  // A Set's loop takes in what is added meanwhile.
  for (const _ of speakers) for (const token of all) if (!token.person && isTheirs(token)) speakers.add(actorOf(token));
  const tokens = all.filter((token) => !token.revokedAt && isTheirs(token)).map(({ name }) => name);
  for (const name of tokens) await withdrawToken(db, name, by);

  return { tokens, speakers: [...speakers] };
}
