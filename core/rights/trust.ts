import { matchesName } from "../../policies/patterns.ts";
import type { Policy } from "../../policies/schema.ts";
import { type Trust, trustUnder } from "../../policies/trust.ts";
import type { Prisma } from "../database/generated/client.ts";
import { type Exposure, isOutside, merged } from "../events/exposure.ts";
import { type Person, personOf } from "../people/accounts.ts";
import { apiPlaceId, holdsServer } from "../people/actors.ts";
import { actorNamed } from "../people/bindings.ts";
import type { Place } from "../places/places.ts";
import { channelOf, namedReaders, type Services } from "../services.ts";

const isGivenAdmin = (admins: readonly string[], { names, paired }: Person) =>
  names.some((name) => admins.includes(name) || holdsServer(name)) || paired.some(({ trust }) => trust === "admin");

export const isAdminUnder = (admins: readonly string[], { trust }: Policy, person: Person): boolean =>
  isGivenAdmin(admins, person) || matchesName(trust.admins, person.names);

export const isAdmin = ({ admins, live }: Services, person: Person): boolean =>
  isAdminUnder(admins, live.policy, person);

/** It holds for all but admins. */
export const isShutOut = ({ trust }: Policy, { names }: Person): boolean => matchesName(trust.untrusted, names);

/** What the settings, pairing and the Place's Channel say. It may ask that Channel, so call it outside a transaction. */
export async function givenTrust(services: Services, person: Person, place: Place): Promise<Trust> {
  if (isGivenAdmin(services.admins, person)) return "admin";
  // Only a token speaks there, and only an admin makes one.
  if (person.accounts.map(apiPlaceId).includes(place.id)) return "trusted";
  for (const account of person.accounts.filter((each) => each.startsWith(`${place.channel}:`))) {
    const isPaired = person.paired.some(({ actor }) => actor === account);
    if (isPaired || (await channelOf(services, place).trusts(account, place))) return "trusted";
  }
  // A person's DMs are as one, so whoever is a member in one of them is in all, and wherever else they are named.
  const others = { ...person, accounts: person.accounts.filter((each) => !each.startsWith(`${place.channel}:`)) };
  const isNamed = namedReaders(services, place).some((reader) => person.accounts.includes(reader));
  if (!isNamed || others.accounts.length === 0) return "stranger";
  const isMember = await isMemberAt(services, others, {
    OR: [{ visibility: "team" }, { owner: { in: others.accounts } }],
  });
  return isMember ? "trusted" : "stranger";
}

/** Trust that only the policy lends is no right to write. */
export const isWriter = (trust: Trust, given: Trust): boolean =>
  trust === "admin" || (trust === "trusted" && given === "trusted");

/** Whether a chat Channel counts one of a person's accounts as its own, in a Place of this sort. */
export async function isMemberAt({ store, channels }: Services, { accounts }: Person, sort: Prisma.PlaceWhereInput) {
  for (const account of accounts) {
    const channel = channels.get(account.split(":")[0] ?? "");
    if (!channel || channel.forge) continue;
    const place = await store.db.place.findFirst({ where: { ...sort, channel: channel.name } });
    if (place && (await channel.trusts(account, place))) return true;
  }
  return false;
}

export async function trustOf(services: Services, actor: string, place: Place): Promise<Trust> {
  const person = await personOf(services.store.db, actor);
  return trustUnder(services.live.policy.trust, person.names, await givenTrust(services, person, place));
}

export async function listAdmins({ store, admins, live }: Services): Promise<string[]> {
  const paired = await store.db.account.findMany({ where: { trust: "admin" } });
  const names = [...admins, ...live.policy.trust.admins].map((name) => name.toLowerCase());
  const named = await Promise.all(names.map((name) => actorNamed(store.db, name)));
  return [...new Set([...named, ...paired.map(({ actor }) => actor)])];
}

/** The first source that is not trusted in a Place, or none. It may ask the Channel, so call it outside a transaction. */
export async function strangerAmong(services: Services, exposure: Exposure, place: Place): Promise<Exposure> {
  for (const source of merged(exposure))
    if (isOutside(source) || (await trustOf(services, source, place)) === "stranger") return [source];
  return [];
}
