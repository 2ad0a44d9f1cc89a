import { z } from "zod";
import { nameOf, personOf } from "../../core/people/accounts.ts";
import { isToken } from "../../core/people/actors.ts";
import { listMismatches } from "../../core/people/bindings.ts";
import { hashCode } from "../../core/people/codes.ts";
import { listLevels, setLevel, sourceOfAdmin } from "../../core/rights/levels.ts";
import { rebind } from "../../core/rights/rebind.ts";
import { Refusal } from "../../policies/refusal.ts";
import { action, query, type StoreCall } from "../../workers/feature/operation.ts";
import { labelAccounts } from "../../workers/operations/labels.ts";
import { listKnown, verifyAccount } from "./known.ts";
import { unlink } from "./linking.ts";
import { acceptPairing, inviteAdmin, listPairings, revokePairing } from "./pairing.ts";

const byAccount = z.object({ account: z.string().trim().toLowerCase().max(200) });

export const peopleOperations = {
  list: query({ needs: "admin" }, async ({ services }) => {
    const { db } = services.store;
    const [holders, pairings, accounts, mismatches] = await Promise.all([
      listLevels(services),
      listPairings(db),
      db.account.findMany({ orderBy: { actor: "asc" } }),
      listMismatches(db),
    ]);
    const byPerson = new Map<string, string[]>();
    for (const { personId, actor } of accounts) byPerson.set(personId, [...(byPerson.get(personId) ?? []), actor]);
    const linked = [...byPerson.values()].filter((each) => each.length > 1);
    const label = await labelAccounts(db, [...holders.map(({ actor }) => actor), ...linked.flat()]);
    return {
      holders: await Promise.all(
        holders.map(async (each) => {
          const person = await personOf(db, each.actor);
          const source = each.grantedBy ?? sourceOfAdmin(services, person);
          return { ...each, name: person.names[0] ?? each.actor, label: label(each.actor), source };
        }),
      ),
      known: await listKnown(db),
      mismatches,
      pairings: pairings.filter(({ actor }) => !isToken(actor)),
      linked: linked.map((each) => each.map((actor) => ({ actor, label: label(actor) }))),
    };
  }),

  /** A null level takes it away. */
  setLevel: action(
    { input: byAccount.extend({ level: z.enum(["viewer", "operator"]).nullable() }) },
    async ({ services, caller }, { account, level }) => {
      if (level) await verifyAccount(services, account);
      const named = await setLevel(services, account, level, caller.actor);
      const actor = (await labelAccounts(services.store.db, [named]))(named);
      return level ? `${actor} is now ${level === "viewer" ? "a viewer" : "an operator"}.` : `${actor} is removed.`;
    },
  ),

  rebind: action({ input: byAccount }, ({ services, caller }: StoreCall, { account }) =>
    rebind(services, account, caller.actor),
  ),

  unlink: action({ input: byAccount }, async ({ services, caller }, { account }) => {
    if (!(await services.store.transaction((tx) => unlink(tx, services, account, account, caller.actor))))
      throw new Refusal("not_found", `${account} is linked to no other account.`);
    return `${account} now stands alone.`;
  }),
  /** Takes the code, and not the account: anyone may choose any name, and the code shows who asked. */
  pair: action(
    { input: z.object({ code: z.string().trim() }) },
    async ({ services: { store }, caller }: StoreCall, { code }) => {
      const actor = await store.transaction((tx) => acceptPairing(tx, hashCode(code), caller.actor));
      return `Let in ${actor}, named ${JSON.stringify(await nameOf(store.db, actor))}.`;
    },
  ),
  unpair: action({ input: byAccount }, async ({ services, caller }: StoreCall, { account }) => {
    await services.store.transaction((tx) => revokePairing(tx, services, account, caller.actor));
    return `${account} is no longer paired.`;
  }),
  /** Makes whoever says the code in a DM an admin. */
  invite: action(
    { isVerbatim: true, input: z.object({ channel: z.string().default("") }) },
    async ({ services, caller }, { channel }) => {
      const code = await services.store.transaction(({ db }) => inviteAdmin(db, caller.actor));
      const link = services.channels.get(channel)?.startLink?.(code);
      return { code, link: await link?.catch(() => undefined) };
    },
  ),
};
