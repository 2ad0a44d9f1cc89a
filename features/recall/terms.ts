import { stemmer } from "stemmer";
import { BASE_FORMS, STOP_WORDS } from "./english.ts";

export const UNSPACED =
  String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}` +
  String.raw`\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;
const WORD = `(?:(?![${UNSPACED}])${LETTER})+`;
/** A run of an unspaced script, or words joined as in a name, a path or `#42`. */
const TOKEN = new RegExp(`((?:(?=${LETTER})[${UNSPACED}])+)|#?${WORD}(?:(?:[_./-]+|::|#)${WORD})*`, "gu");
const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const CLITIC = /(?<=\p{L})(?:['’](?:s|d|m|ll|re|ve))\b|\b\p{L}{2,6}n['’]t\b/giu;
const SHA = /^(?=.*\d)[\da-f]{8,64}$/;
const SHORT_SHA_LENGTH = 7;
const MAX_TERM_LENGTH = 100;

/** Emptied when full, which is far cheaper than keeping it in order of use. */
const known = new Map<string, string[]>();
const MAX_KNOWN = 50_000;

/** What a text is found by, in order and with repeats. A text and a query are read alike. */
export function termsOf(text: string): string[] {
  const plain = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .replace(CLITIC, "");
  const terms: string[] = [];
  for (const [token, run] of plain.matchAll(TOKEN)) {
    for (const term of run ? pairsOf(run) : (known.get(token) ?? learn(token))) terms.push(term);
  }
  return terms;
}

function learn(token: string): string[] {
  const terms = termsOfToken(token).filter((term) => term.length <= MAX_TERM_LENGTH);
  if (known.size >= MAX_KNOWN) known.clear();
  if (token.length <= MAX_TERM_LENGTH) known.set(token, terms);
  return terms;
}

/** Pairs of characters need no dictionary, and so find names and jargon too. One Han character can be a word. */
function pairsOf(run: string): string[] {
  const characters = Array.from(run);
  const singles = characters.filter((character) => characters.length === 1 || /\p{sc=Han}/u.test(character));
  return [...singles, ...characters.slice(1).map((character, index) => `${characters[index]}${character}`)];
}

/** An identifier gives its parts and its whole, which is the same for `retryLimit` and `RETRY_LIMIT`. */
function termsOfToken(token: string): string[] {
  const names = token.split(/[./]+|::|#/).filter(Boolean);
  const terms = names.flatMap((name) => {
    const parts = name.split(/[_-]+/).flatMap((part) => (SHA.test(part.toLowerCase()) ? part : part.split(HUMP)));
    return (parts.length > 1 ? [...parts, parts.join("")] : parts).flatMap(termsOfWord);
  });
  const lower = token.toLowerCase();
  const fileName = /\/([^/]+\.[^/]+)$/.exec(lower.slice(-MAX_TERM_LENGTH))?.[1];
  const wholes = [names.length > 1 && lower, fileName, /#\d+$/.exec(lower)?.[0]];
  return [...terms, ...wholes.filter((whole) => typeof whole === "string")];
}

function termsOfWord(written: string): string[] {
  const word = written.toLowerCase();
  if (!word || word.length > MAX_TERM_LENGTH || STOP_WORDS.has(word)) return [];
  if (SHA.test(word)) return [word, word.slice(0, SHORT_SHA_LENGTH)];
  return [/^[a-z]+$/.test(word) ? stemmer(BASE_FORMS.get(word) ?? word) : word];
}
