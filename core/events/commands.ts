import { CODE } from "../people/codes.ts";
import { parsePullReference } from "./pull-reference.ts";

const NOTHING = /^[\s\p{P}]*$/u;
const id = (prefix: string) => new RegExp(`^(${prefix}_[a-z\\d]{13})\\W*$`, "i");
/** Stricter than `NOTHING`: "link?" is a question, and not the command. */
const ALONE = /^[`.]?$/;
const FLAT = /^[`.!]*$/;
const code = new RegExp(`^\\W*(${CODE.source})\\W*$`, "i");
const account = /^`?([a-z]+:[\w:.@-]*\w)\W*$/i;

/** Each command, with what may follow its name. The first group is its argument. */
export const GRAMMAR = {
  help: [NOTHING],
  status: [NOTHING],
  stop: [NOTHING, id("ses")],
  "take over": [NOTHING],
  "hand back": [NOTHING],
  mute: [NOTHING],
  unmute: [NOTHING],
  "review full": [NOTHING],
  review: [NOTHING],
  describe: [NOTHING],
  pause: [NOTHING],
  resume: [NOTHING],
  override: [NOTHING, /^`?([\da-f]{7,40})\b/i, /^:/],
  dismiss: [NOTHING, id("fnd")],
  why: [/^$/, id("evt"), /^<?(https?:\/\/[^\s<>]+)>?$/],
  approve: [FLAT, id("apr")],
  always: [id("apr")],
  deny: [FLAT, id("apr")],
  answer: [/^(dbt_[a-z\d]{13}\b.+)$/is],
  pass: [id("dbt")],
  schedules: [NOTHING],
  cancel: [id("sch")],
  tasks: [NOTHING],
  "add task": [/^:\s*(.*)$/s],
  begin: [id("(?:tsk|pln)")],
  close: [id("(?:tsk|pln)")],
  workflows: [NOTHING],
  "run workflow": [/^(`?[\w-]+.*)$/s],
  "take up": [NOTHING, id("ses")],
  start: [code],
  pair: [ALONE, /^list\W*$/i, code],
  unpair: [account],
  link: [ALONE, code, account],
  unlink: [ALONE, account],
} satisfies Record<string, RegExp[]>;

export type Command = keyof typeof GRAMMAR | "review pull";

const MAX_LENGTH = 4000;

/** Only a message that says nothing more is a command: "stop using tabs" is for the Router. */
export function parseCommand(ask: string, inChat = false): { name: Command; argument?: string } | undefined {
  if (ask.length > MAX_LENGTH) return;
  const said = ask
    .replace(/^[\s\p{P}`]*(?:please\b\W*)?/iu, "")
    .replace(/[ ,]{0,3}\bplease\W{0,3}$/i, "")
    .trim();
  if (inChat && parsePullReference(ask)?.host) return { name: "review pull", argument: ask };
  const pull = inChat ? /^review\b:?(.*)$/is.exec(said)?.[1] : undefined;
  if (pull !== undefined && (NOTHING.test(pull) || parsePullReference(pull)))
    return { name: "review pull", argument: pull };
  for (const [name, patterns] of Object.entries(GRAMMAR)) {
    if (said.slice(0, name.length).toLowerCase() !== name || /\w/.test(said.charAt(name.length))) continue;
    const match = patterns.map((pattern) => pattern.exec(said.slice(name.length).trim())).find(Boolean);
    if (match) return { name: name as Command, argument: match[1] };
  }
}
