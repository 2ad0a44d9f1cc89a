import { setTimeout as sleep } from "node:timers/promises";
import type { Machine } from "../fleet.ts";
import type { Posts } from "../judge.ts";
import type { Call, Network } from "../network.ts";

/** All that a run knows of one Channel. */
export type Entry = {
  name: string;
  title: string;
  /** It cannot be read back, so repeats and leftovers there are only counted. */
  mayRepeat?: true;
  /** Whom the policy must trust, where the service vouches for nobody. */
  trusted?: string;
  /** If it shows drafts: a `LIKE` pattern for their messages' ids, and whether their words come only with an edit. */
  drafts?: { idLike: string; beginsEmpty?: true };
  /** The body of its 429, where that says how long to wait: two seconds. */
  tooMany?: object;
  /** Where Heddle takes its webhooks, and how long it waits for one to be acknowledged. */
  webhook?: { path: string; patienceMs: number };
  /** The settings that lead one machine's calls through the network, where faults can catch them. */
  route(network: Network, machine: Machine, env): Promise<object>;
  /** Of an HTTP call that holds no answer. */
  cargoOf?(url: string, body: string): Call["carries"];
  start(options: { adminRedelivers: boolean }): Promise<Service>;
};

export type Service = {
  /** Gives `env`. Its `target` is set if it sends webhooks, and its `requests` are emptied as the run goes on. */
  fake;
  /** Further settings. */
  env?: object;
  /** Resolves once it is no longer on its way to Heddle. It calls `note` first, with the conversation that it is in. */
  ask(asking: { id: number; words: string; by: string; signal: AbortSignal; note: Note }): Promise<unknown>;
  /** How many requests it holds for Heddle to fetch. */
  waiting?(): number;
  /** For the judge's own test: says this as Heddle, in answer to that request. Gives a function that takes it back. */
  answer(id: number, text: string): undefined | (() => unknown) | Promise<undefined | (() => unknown)>;
  close(): unknown;
};

type Note = (conversation: unknown, read: () => Posts) => void;

/** Enough that none meets the pace which Heddle keeps to in one repository or chat. */
export const PLACES = 40;

export const many = (length, make) => Array.from({ length }, (_, index) => make(index));

export const PEOPLE = many(50, (index) => `user${index}`);

/** For a service whose address is in one setting. */
export const overHttp = (name: string, setting: string) => async (network: Network, machine: Machine, env) => ({
  [setting]: await network.relay(machine, name, env[setting]),
});

export const isDraft = (body: string) => /Drafted|Writing …/.test(body);

export async function insist({ status, redeliver }, waitsMs: number[], signal: AbortSignal) {
  for (const [index, waitMs] of waitsMs.entries()) {
    if (status < 300) break;
    await sleep(waitMs, undefined, { signal });
    status = await redeliver(index + 1);
  }
}
