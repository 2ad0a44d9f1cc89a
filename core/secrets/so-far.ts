import { createRedact, type Redact, secretsIn } from "./redact.ts";

/** What may have letters of any script after it, and still be an address. */
const ADDRESS = /:\/\/|www\.|\]\(/i;

/** A link's label, or that and part of its target. */
const OPEN_LINK = /!?\[[^[\]\n]*(?:\](?:\([^)\n]*)?)?$/;
const MAX_LINK_LENGTH = 300;

/** Where the run of such characters begins that ends at `end`. */
function runStart(text: string, end: number, characters: RegExp): number {
  let start = end;
  while (start > 0 && characters.test(text.charAt(start - 1))) start--;
  return start;
}

/** A credential's shape is ASCII with no space, so a script that uses no spaces need not wait for one. */
function withoutLastWord(text: string): string {
  const start = runStart(text, text.length, /\S/);
  const address = text.slice(start).search(ADDRESS);
  return text.slice(0, runStart(text, address < 0 ? text.length : start + address, /[!-~\ud800-\udbff]/));
}

function withoutOpenLink(text: string): string {
  const open = OPEN_LINK.exec(text.slice(-MAX_LINK_LENGTH))?.[0] ?? "";
  return text.slice(0, text.length - open.length);
}

/** A setting's secret may hold anything, spaces too. */
function withoutBeginningOf(text: string, secret: string): string {
  for (let at = Math.max(text.length - secret.length + 1, 0); at < text.length; at++)
    if (text[at] === secret[0] && secret.startsWith(text.slice(at))) return text.slice(0, at);
  return text;
}

/** Redacts a text that is still being written, and leaves out an end that could yet become a secret or a link. */
export function createRedactSoFar(env: Record<string, string | undefined>): Redact {
  const [secrets, redact] = [secretsIn(env), createRedact(env)];
  return (written) => {
    // Each cut makes a new end, which could lie inside a secret.
    for (let text = written; ; ) {
      const shorter = secrets.reduce(withoutBeginningOf, withoutOpenLink(withoutLastWord(text)));
      if (shorter === text) return redact(text).trimEnd();
      text = shorter;
    }
  };
}
