import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { OutsideError } from "../errors/outside-error.ts";
import type { Forge } from "../forge/forge.ts";
import { hashOf } from "../hash.ts";
import type { Person } from "../people/accounts.ts";
import type { Place } from "../places/places.ts";
import type { Services } from "../services.ts";
import { MINUTE_MS, SECOND_MS } from "../time.ts";

const SURVEY_TTL_MS = 5 * MINUTE_MS;
const PATIENCE_MS = 2 * SECOND_MS;
const ASKED_AT_ONCE = 8;

/** `ids` fills as the answers come. */
type Survey = { ids: string[]; done: Promise<unknown> };

const surveys = new WeakMap<Forge, LRUCache<string, Survey>>();

/** A Channel that is slow or down has said no. */
export function promptly(answer: Promise<boolean>): Promise<boolean> {
  return Promise.race([answer.catch(unanswered), sleep(PATIENCE_MS, false, { ref: false })]);
}

function unanswered(error: unknown): false {
  if (error instanceof OutsideError) return false;
  throw error;
}

const accountsOn = ({ accounts }: Person, channel: string) => accounts.filter((each) => each.startsWith(`${channel}:`));

export async function canRead({ channels }: Services, person: Person, place: Place): Promise<boolean> {
  const forge = place.joined ? channels.get(place.channel)?.forge : undefined;
  if (!forge) return false;
  const answers = accountsOn(person, place.channel).map((account) => promptly(forge.canRead(account, place)));
  return (await Promise.all(answers)).includes(true);
}

/** The private repositories that a person's accounts can read, as far as that is known within two seconds. */
export async function readableRepositories({ channels, store }: Services, person: Person): Promise<string[]> {
  const found: Survey[] = [];
  for (const { name: channel, forge } of channels.values()) {
    const accounts = accountsOn(person, channel);
    if (!forge || accounts.length === 0) continue;
    const where = { channel, joined: true, visibility: { not: "public" } } as const;
    const places = await store.db.place.findMany({ where, orderBy: { id: "asc" } });
    found.push(...accounts.map((account) => ensureSurvey(forge, account, places)));
  }
  await promptly(Promise.all(found.map(({ done }) => done)).then(() => true));
  return found.flatMap(({ ids }) => ids);
}

function ensureSurvey(forge: Forge, account: string, places: Place[]): Survey {
  const known = surveys.get(forge) ?? new LRUCache<string, Survey>({ max: 1000, ttl: SURVEY_TTL_MS });
  surveys.set(forge, known);
  const key = hashOf([account, places.map(({ id }) => id)]);
  const cached = known.get(key);
  if (cached) return cached;

  const ids: string[] = [];
  const queue = places.values();
  async function ask(): Promise<void> {
    for (const place of queue) if (await forge.canRead(account, place)) ids.push(place.id);
  }
  const done = Promise.all(Array.from({ length: ASKED_AT_ONCE }, ask)).catch(() => known.delete(key));
  known.set(key, { ids, done });
  return { ids, done };
}
