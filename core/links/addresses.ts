import { createRequire } from "node:module";
import { unescaped } from "../markdown/tokenise.ts";

/** Something in a text that GitHub, Slack, Telegram or a terminal could make a link of. */
export type Found = {
  /** A `domain` has no scheme, and a `name` no path either. A `file` only looks like a domain, as `setup.py` does. */
  kind: "url" | "email" | "domain" | "name" | "file";
  start: number;
  /** Where it may be taken to end, longest first. Linkers disagree, and GitHub runs on to the next space. */
  ends: [number, ...number[]];
};

const require = createRequire(import.meta.url);

const MAX_LENGTH = 2048;
const TLDS = new Set([...(require("tlds") as string[]), "example", "invalid", "onion", "test"]);
const FILE_ENDINGS = new Set("ac am cc in java md mk ml mm mov pl pm properties ps py rs sh so tf zip".split(" "));

const RUN = /[\p{L}\p{N}\p{M}_.+@。．｡-]+|:\/\//gu;
const JOINS = /[.:。．｡]/;
const WWW = /(?<![a-z\d])www\.(?=[^\s.])/i;
const EMAIL = /[\w.+-]@((?:[\w-]+\.)+[\w-]+)/;
const IP_ADDRESS = /^\d{1,3}(?:\.\d{1,3}){3}$/;
const SCHEME = /(?:https?|[a-z][a-z\d+]*)$/i;
const MAIL_SCHEME = /(?:mailto|xmpp)$/i;
const TAIL = /^(?::\d{1,5})?(?:\/|[?#][^\s?!.,)*_"'])/;
const SPACE = /[ \t\n\r]/;
/** What people put straight after an address, in any language. */
const STOPS = [/[\p{Cc}\p{Z}<>"`|[\]{}\\\u2010-\u2027\u3000-\u303f\uff00-\uff65]|'s\b/u, /[^!-~]/];
/** Every linker leaves these out. There are too few to spell anything with. */
const CLOSING = /[?!.,:*_~'"]{1,4}$/;

export const isTld = (label: string): boolean => TLDS.has(label.toLowerCase()) || /^xn--/i.test(label);

function trimmed(address: string): string {
  const bare = address.replace(CLOSING, "");
  const closesMore = bare.endsWith(")") && bare.split(")").length > bare.split("(").length;
  return closesMore ? bare.slice(0, -1).replace(CLOSING, "") : bare;
}

const upTo = (text: string, stop: RegExp) => text.slice(0, Math.max(text.search(stop), 0) || undefined);

function endsFrom(text: string, start: number): Found["ends"] {
  let rest = upTo(text.slice(start, start + MAX_LENGTH + 1), SPACE);
  const longest = start + (rest.length > MAX_LENGTH ? rest : trimmed(rest)).length;
  const shorter = STOPS.map((stop) => start + trimmed((rest = upTo(rest, stop))).length);
  return [longest, ...new Set(shorter.filter((end) => end < longest))];
}

/** What a run of a host's letters begins, if anything. */
function foundAt(text: string, start: number, run: string): Found | undefined {
  const end = start + run.length;
  if (text[end] !== ":" && !JOINS.test(run)) return;
  const from = (kind: Found["kind"], at: number): Found => ({ kind, start: at, ends: endsFrom(text, at) });
  const [first, last] = [Math.max(run.search(/[\p{L}\p{N}]/u), 0), run.replace(/[^\p{L}\p{N}]{1,8}$/u, "").length];
  const word = run.slice(first, last);
  const www = run.search(WWW);
  if (run === "://") return SPACE.test(text[end] ?? " ") ? undefined : from("url", start);
  if (run.includes("@") && run.split("@").some((_, at, parts) => at > 0 && isMailbox(parts[at - 1], parts[at])))
    return { kind: "email", start, ends: [start + last] };
  if (www >= 0) return from("url", start + www);
  if (/^:\S/.test(text.slice(end, end + 2)) && MAIL_SCHEME.test(run.slice(-6)))
    return from("url", end - (run.slice(-6).match(MAIL_SCHEME)?.[0].length ?? 0));
  if (/^:\/\/\S/.test(text.slice(end, end + 4)))
    return from("url", end - (run.slice(-20).match(SCHEME)?.[0].length ?? 0));

  const labels = word.split(/[.。．｡]/);
  const ending = labels.at(-1)?.match(/^(?:xn--)?[a-z\d]+|^.*/iu)?.[0] ?? "";
  if (labels.length < 2 || labels.at(-2) === "") return;
  if (text.slice(Math.max(start - 2, 0), start) === "//") return from("url", start - 2);
  if (!isTld(ending) && !IP_ADDRESS.test(word)) return;
  const hasTail = TAIL.test(text.slice(start + last, start + last + 9));
  if (!FILE_ENDINGS.has(ending.toLowerCase()) && hasTail) return from("domain", start + first);
  if (hasTail) return from("name", start + first);
  const isFile = labels.length === 2 && FILE_ENDINGS.has(ending.toLowerCase());
  return { kind: isFile ? "file" : "name", start: start + first, ends: [start + last] };
}

/** A version, as in `checkout@v4.x`, is no host. */
function isMailbox(user = "", host = ""): boolean {
  const domain = `${user.slice(-1)}@${host}`.match(EMAIL)?.[1];
  return domain !== undefined && (!/^v?\d/.test(domain) || domain.split(".").slice(1).some(isTld));
}

/** `change` gives what is to stand from the address's start to an end of its choice, where the search goes on. */
export function replaceAddresses(text: string, change: (found: Found) => [string, number] | undefined): string {
  if (!JOINS.test(text)) return text;
  const runs = new RegExp(RUN);
  let [written, at] = ["", 0];
  for (let run; (run = runs.exec(text)); ) {
    const found = foundAt(text, run.index, run[0]);
    const changed = found && found.start >= at && change(found);
    if (!changed) continue;
    written += text.slice(at, found.start) + changed[0];
    at = changed[1];
    runs.lastIndex = Math.max(at, runs.lastIndex);
  }
  return written + text.slice(at);
}

/** Nothing where it is no web or mail address, or where two readers could take it for different ones. */
export function toUrl(address: string): URL | undefined {
  const isMail = /^(?:mailto:)?[\w.+-]+@[a-z\d.-]+$/i.test(address);
  const rest = address.replace(isMail ? /^mailto:/i : /^(?:https?:)?\/\//i, "");
  if (isMail) return new URL(`mailto:${rest.toLowerCase()}`);
  const isPlain = /^(?:[\p{L}\p{N}.-]+|\[[\da-f:]+\])(?::\d+)?(?:[/?#]|$)/iu.test(rest);
  if (!isPlain || rest.length > MAX_LENGTH || /[\s\p{C}\\]|\/(?:\.|%2e){1,2}(?:[/?#]|$)/iu.test(rest)) return;
  return URL.parse(`https://${rest}`) ?? undefined;
}

export function findAddresses(text: string): Found[] {
  const all: Found[] = [];
  replaceAddresses(text, (found) => (all.push(found) ? ["", found.ends[1] ?? found.ends[0]] : undefined));
  return all;
}

/** Each address in a text, in every length that it may be meant to have. One that was made inert is none. */
export function addressesIn(text: string): string[] {
  const written = findAddresses(text).flatMap(({ kind, start, ends }) => {
    if (kind === "file" || text.slice(Math.max(start - 3, 0), start) === "[:]") return [];
    const words = ends.map((end) => text.slice(start, end));
    // In Markdown a link's closing bracket can have more words straight after it.
    if (text[start - 1] === "(") words.push(upTo(words[0] ?? "", /\)/));
    return words.flatMap((word) => [word, unescaped(word), upTo(word, /#/)]);
  });
  return [...new Set([...new Set(written)].flatMap((address) => toUrl(address)?.href ?? []))];
}

/** A live address, with a space where what follows could otherwise become part of it. */
export function setApart(text: string, start: number, end: number): [string, number] {
  const isApart = /^["']?\**\)?\**[.,:?!]?\**["']?\)?(?:[ \t\n\r]|$)/.test(text.slice(end, end + 16));
  return [text.slice(start, end) + (isApart ? "" : " "), end];
}
