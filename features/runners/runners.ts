import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import type { Db } from "../../core/database/client.ts";
import type { Runner } from "../../core/database/generated/client.ts";
import type { Store } from "../../core/database/store.ts";
import { hashOf } from "../../core/hash.ts";
import { ok, warn } from "../../core/health/check.ts";
import { bindActor } from "../../core/people/bindings.ts";
import type { Holding } from "../../core/people/holdings.ts";
import { namesOf, type Place } from "../../core/places/places.ts";
import { generateToken, newTokenSchema } from "../../core/rights/tokens.ts";
import type { Registry } from "../../core/services.ts";
import { matchesName } from "../../policies/patterns.ts";
import { Refusal } from "../../policies/refusal.ts";
import { termsFor } from "../../policies/runners.ts";
import type { Policy } from "../../policies/schema.ts";
import { PING_EVERY_MS } from "./protocol.ts";

export type { Runner };

export const LOST_AFTER_MS = 6 * PING_EVERY_MS;

export const newRunnerSchema = z.strictObject({
  name: z
    .string()
    .regex(
      /^(?!local-)[a-z\d][a-z\d-]{0,39}$/,
      "use up to 40 lower-case letters, digits and hyphens, not starting with local-",
    ),
  labels: z.array(z.string().min(1)).default([]),
  repos: z.array(z.string().regex(/^(?:\*|[\w.*-]+\/[\w.*-]+)$/, "write owner/name, owner/* or *")).default([]),
  owner: newTokenSchema.shape.person,
});

export const isOnline = ({ hash, seenAt }: Runner): boolean =>
  hash !== null && Date.now() - Number(seenAt) < LOST_AFTER_MS;

/** Whether a Runner may be given the commands of a Place. */
export function serves(
  policy: Policy,
  runner: Pick<Runner, "isLocal" | "labels" | "repos">,
  place: Place,
  isRepository: boolean,
) {
  const { local, labels } = termsFor(policy.runners, namesOf(place));
  const isListed = isRepository ? matchesName(runner.repos, [place.name]) : runner.repos.includes("*");
  return isListed && (local || !runner.isLocal) && labels.every((label) => runner.labels.includes(label));
}

export const LOCAL = { isLocal: true, labels: ["local"], repos: ["*"] };

/** The only time that its token is seen. A revoked Runner's name may be used again. */
export function addRunner({ store, parseActor }: Registry, wanted: z.infer<typeof newRunnerSchema>, actor: string) {
  const token = generateToken();
  return store.transaction(async ({ db }) => {
    const owner = wanted.owner && (await bindActor(db, parseActor(wanted.owner)));
    const data = { ...wanted, owner, author: actor, hash: hashOf(token) };
    await db.runner.deleteMany({ where: { name: wanted.name, hash: null } });
    const { count } = await db.runner.createMany({ data, skipDuplicates: true });
    if (count === 0) throw new Refusal("conflict", `There is already a Runner named ${wanted.name}. Revoke it first.`);
    await record(db, wanted.name, "added", actor, wanted);
    return token;
  });
}

export function revokeRunner(store: Store, name: string, actor: string): Promise<void> {
  return store.transaction(async ({ db }) => {
    const runner = await db.runner.findUnique({ where: { name } });
    if (!runner) throw new Refusal("not_found", `There is no Runner named ${name}.`);
    if (runner.isLocal)
      throw new Refusal("forbidden", "To do without local Runners, set `runners.local: false` in the policy.");
    await withdrawRunner(db, name, actor);
  });
}

async function withdrawRunner(db: Db, name: string, actor: string): Promise<void> {
  await db.runner.update({ where: { name }, data: { hash: null } });
  await record(db, name, "revoked", actor);
}

const record = (db: Db, subject: string, outcome: string, actor: string, content?: unknown) =>
  audit(db, { kind: "setting", action: "runner", subject, outcome, actor, content });

export const listRunners = (db: Db): Promise<Runner[]> => db.runner.findMany({ orderBy: { name: "asc" } });

/** Whoever made a Runner has seen its token. */
export const heldRunners: Holding = {
  async holders({ db }) {
    const runners = await db.runner.findMany({ where: { hash: { not: null } } });
    return runners.flatMap(({ owner, author }) => [owner, author].flatMap((actor) => actor ?? []));
  },
  makers: {
    list: async (db) =>
      (await db.runner.findMany({ where: { hash: { not: null } } })).flatMap(({ author }) => author ?? []),
    replace: (db, from, to) => db.runner.updateMany({ where: { author: from }, data: { author: to } }),
  },
  async end({ db }, { actor, speakers, by }) {
    const where = { hash: { not: null }, OR: [{ owner: actor }, { author: { in: speakers } }] };
    const names = (await db.runner.findMany({ where, orderBy: { name: "asc" } })).map(({ name }) => name);
    for (const name of names) await withdrawRunner(db, name, by);
    return names.length > 0 ? [`Runners: ${names.join(", ")}. \`heddle runner add NAME\` gives one a new token.`] : [];
  },
};

export const healthOfRunners = async (db: Db) =>
  (await listRunners(db))
    .filter(({ hash }) => hash !== null)
    .map((runner) => {
      const fault = isOnline(runner) ? runner.fault : "It is not connected.";
      return { kind: "runner" as const, name: runner.name, ok: !fault, detail: fault ?? "Connected." };
    });

export const checkRunners = async (db: Db) =>
  (await listRunners(db))
    .filter((each) => isOnline(each) && !each.isLocal)
    .map(({ name, fault }) =>
      fault
        ? warn("runner", `${name} is online, but ${fault}.`, "Run `heddle doctor sandbox` on its machine.")
        : ok("runner", `${name} is online, with a sandbox.`),
    );
