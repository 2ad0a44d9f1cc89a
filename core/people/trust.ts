import { type Trust, trustUnder } from "../../policies/trust.ts";
import type { Place } from "../places/place.ts";
import { channelOf, type Services } from "../services.ts";
import { type Person, personOf } from "./accounts.ts";

const isGivenAdmin = ({ admins }: Services, { accounts, paired }: Person) =>
  accounts.some((account) => admins.includes(account)) || paired.some(({ trust }) => trust === "admin");

export const isAdmin = (services: Services, person: Person): boolean =>
  trustUnder(services.live.policy.trust, person.accounts, isGivenAdmin(services, person) ? "admin" : "stranger") ===
  "admin";

/** What the settings, pairing and the Place's Channel say. It may ask that Channel, so call it outside a transaction. */
export async function givenTrust(services: Services, person: Person, place: Place): Promise<Trust> {
  if (isGivenAdmin(services, person)) return "admin";
  for (const account of person.accounts.filter((each) => each.startsWith(`${place.channel}:`))) {
    const isPaired = person.paired.some(({ actor }) => actor === account);
    if (isPaired || (await channelOf(services, place).trusts(account, place))) return "trusted";
  }
  return "stranger";
}

export async function trustOf(services: Services, actor: string, place: Place): Promise<Trust> {
  const person = await personOf(services.store.db, actor);
  return trustUnder(services.live.policy.trust, person.accounts, await givenTrust(services, person, place));
}

export async function listAdmins({ store, admins, live }: Services): Promise<string[]> {
  const paired = await store.db.account.findMany({ where: { trust: "admin" } });
  const named = live.policy.trust.admins.map((actor) => actor.toLowerCase());
  return [...new Set([...admins, ...named, ...paired.map(({ actor }) => actor)])];
}
