import { isSeq, parseDocument } from "yaml";
import { tidy } from "../../policies/document.ts";
import { grantSchema } from "../../policies/grants.ts";
import { Refusal } from "../../policies/refusal.ts";
import { type Policy, parsePolicy } from "../../policies/schema.ts";
import { audit } from "../audit/audit.ts";
import { closeMendedAlerts } from "../budgets/alerts.ts";
import type { PolicyVersion, Prisma } from "../database/generated/client.ts";
import type { Tx } from "../database/store.ts";
import { personOf } from "../people/accounts.ts";
import { earlierOver } from "../policy/keep.ts";
import { ownDollarCeilings, refuseNewLack } from "../policy/prices.ts";
import { checkPolicy, getPolicyVersion } from "../policy/versions.ts";
import type { Services } from "../services.ts";
import { changeRights, type Removing } from "./removal.ts";
import { isAdmin, isAdminUnder } from "./trust.ts";

export type PolicyEdit = {
  source: string;
  author: string;
  note?: string;
  /** The version that the author began from. If another has come since, the edit is refused. */
  base?: number;
};

/** Throws a `DocumentError` for a wrong policy, and the one in force stays. An unchanged one makes no version. */
export async function savePolicy(services: Services, { source, base, ...edit }: PolicyEdit): Promise<PolicyVersion> {
  await services.live.refresh();
  const { live, models } = services;
  const policy = checkPolicy(services, source);
  refuseNewLack({ ...live, models }, { policy, dollarCeilings: ownDollarCeilings(source), models });
  await refuseLockOut(services, edit.author, policy);
  const saved = await services.store.transaction((tx) =>
    addVersion(tx, services, edit, (latest) => {
      if (base === undefined || base === latest.version) return tidy(source);
      const { author, version } = latest;
      throw new Refusal("conflict", `${author} has saved version ${version} since you began from version ${base}.`);
    }),
  );
  await services.live.refresh();
  return saved;
}

async function refuseLockOut(services: Services, author: string, policy: Policy): Promise<void> {
  const person = await personOf(services.store.db, author);
  if (!isAdmin(services, person) || isAdminUnder(services.admins, policy, person)) return;
  throw new Refusal(
    "invalid",
    `This would lock you out: keep ${author} in trust.admins, or have another admin remove you.`,
  );
}

/** History only grows: the old text becomes a new version. Unless it is to be `exact`, today's admins and prices stay. */
export async function rollBackPolicy(
  services: Services,
  version: number,
  author: string,
  { base, exact }: { base?: number; exact?: boolean } = {},
) {
  const { db } = services.store;
  const [earlier, latest] = await Promise.all([getPolicyVersion(db, version), getPolicyVersion(db)]);
  const source = exact ? earlier.source : earlierOver(earlier.source, latest.source);
  const isExact = source === earlier.source;
  const note = `Back to version ${version}${isExact ? "" : ", but for admins and prices"}`;
  return { ...(await savePolicy(services, { source, author, base: base ?? latest.version, note })), isExact };
}

/** Puts a grant ahead of the others, and leaves the rest of the text, comments too, as it is. */
export function addGrant(tx: Tx, services: Removing, stored: Prisma.JsonValue, edit: Signature) {
  // The database does not keep the order of keys, and people read this.
  const order = Object.keys(grantSchema.shape);
  const grant = Object.fromEntries(
    Object.entries(stored ?? {}).sort(([one], [other]) => order.indexOf(one) - order.indexOf(other)),
  );
  return addVersion(tx, services, edit, ({ source }) => {
    const document = parseDocument(source);
    const grants = document.get("grants");
    if (isSeq(grants)) grants.items.unshift(document.createNode(grant));
    else document.set("grants", document.createNode([grant]));
    const edited = document.toString({ lineWidth: 0 });
    parsePolicy(edited);
    return edited;
  });
}

type Signature = Pick<PolicyEdit, "author" | "note">;

type Rewrite = (latest: PolicyVersion) => string;

/** Changes of rights go one at a time, so two saves cannot take one number. */
const addVersion = (tx: Tx, services: Removing, edit: Signature, write: Rewrite) =>
  changeRights(tx, services, edit.author, () => storeVersion(tx, edit, write));

async function storeVersion(tx: Tx, { author, note }: Signature, write: Rewrite) {
  const { db } = tx;
  const latest = await getPolicyVersion(db);
  const source = write(latest);
  if (source === latest.source) return latest;
  const version = latest.version + 1;
  const subject = `version ${version}`;
  await audit(db, { kind: "setting", action: "policy", subject, outcome: "saved", actor: author, content: source });
  await closeMendedAlerts(tx, parsePolicy(latest.source), parsePolicy(source));
  return db.policyVersion.create({ data: { version, source, author, note } });
}
