import { Refusal } from "../../../policies/refusal.ts";
import { CHANNELS } from "./index.ts";

const KINDS = CHANNELS.flatMap(({ name, title, accounts }) => (accounts ? { name, title, ...accounts } : []));

export const ACCOUNT_EXAMPLES = KINDS.map(({ name, example }) => `${name}:${example}`);

export const ACCOUNT_KINDS = KINDS.map(({ title, called }) => `${title} ${called}`);

export const listed = (items: string[], last: "and" | "or"): string =>
  items.join(", ").replace(/, (?!.*, )/, ` ${last} `);

/** The actor, if this is an account of some Channel. A name with no Channel is a login. */
export function actorIn(given: string): string | undefined {
  const [, channel, id = ""] = /^(?:([^:]*):)?(.*)$/s.exec(given.trim().toLowerCase()) ?? [];
  const kind = KINDS.find(({ name, isLogin }) => (channel === undefined ? isLogin : name === channel));
  const own = kind?.isLogin ? id.replace(/^@/, "") : id;
  return kind?.shape.test(own) ? `${kind.name}:${own}` : undefined;
}

export function parseActor(given: string): string {
  const bare = given.trim().replace(/^@/, "");
  // Ids have digits. Anyone may take a login that looks like one.
  const fitting = /\d/.test(bare) ? KINDS.filter(({ shape }) => shape.test(bare.toLowerCase())) : [];
  if (fitting.length > 1)
    throw new Refusal(
      "invalid",
      `Say whose "${bare}" is: write ${listed(
        fitting.map(({ name }) => `${name}:${bare}`),
        "or",
      )}.`,
    );
  const actor = actorIn(given);
  if (actor) return actor;
  throw new Refusal("invalid", `"${given}" is not an account. Write ${listed(ACCOUNT_EXAMPLES, "or")}.`);
}
