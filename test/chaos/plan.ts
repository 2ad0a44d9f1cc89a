import { hash } from "node:crypto";
import { CHANNELS } from "./channels/index.ts";
import type { Fault } from "./faults.ts";

/**
 * A task goes through a Session, which opens an issue. Any other request is answered by the Router.
 * The answer to a slow one takes long enough to show as a draft.
 */
export type Request = { id: number; channel: string; isTask: boolean; isSlow?: boolean };

/** Its first request is sure to pass the boundary at which the fault waits. Another may get there first. */
export type Round = { fault?: Fault; requests: Request[] };

const SHARE_OF_TASKS = 0.2;
/** With more, most would pass the share of Slack's limits that drafts may use, and show none. */
const SHARE_OF_SLOW = 0.1;

/** The same seed gives the same requests and faults, in the same order. Each kind is dealt before any comes again. */
export function planRounds(seed: number, requests: number, faults: number, kinds: Fault[]): Round[] {
  const random = seeded(seed);
  const draw = <Item>(items: Item[]) => items.splice(Math.floor(random() * items.length), 1)[0];
  const count = Math.max(faults, 1);
  let deck: Fault[] = [];
  let id = 0;
  return Array.from({ length: count }, (_, round) => {
    if (deck.length === 0) deck = [...kinds];
    const fault = faults > 0 ? draw(deck) : undefined;
    const length = Math.round((requests * (round + 1)) / count) - id;
    const request = () => ({
      id: ++id,
      channel: draw([...CHANNELS]),
      isTask: random() < SHARE_OF_TASKS,
      isSlow: random() < SHARE_OF_SLOW,
    });
    return { fault, requests: Array.from({ length }, (_, index) => ({ ...request(), ...(!index && fault?.needs) })) };
  });
}

function seeded(seed: number) {
  let drawn = 0;
  return () => hash("sha256", `${seed} ${drawn++}`, "buffer").readUInt32BE() / 2 ** 32;
}
