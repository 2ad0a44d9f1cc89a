import { ERASED } from "../../core/text.ts";
import { cutOut, rarityOf, type Token, tokensOf } from "./tokens.ts";
import type { Wanted } from "./words.ts";

const BREAK = /[,;!?\n。，、]|[.:]\s|\b(?:and|but|then|also)\b/i;
/** So many other terms in a clause are business of their own; fewer, beside a Memory's, only word it otherwise. */
const OTHER_BUSINESS = { alone: 2, beside: 4 };
/** In clauses: "merk dir bitte, das Codewort ist Elefant, danke". */
const SHORT_MESSAGE = 3;

type Clause = { tokens: Token[]; hits: Token[]; keys: Set<string>; others: number };

function clausesOf(text: string, tokens: Token[], { own }: Wanted): Clause[] {
  const clauses: Clause[] = [];
  let at = 0;
  for (const token of tokens.filter(({ key }) => key)) {
    const isNew = clauses.length === 0 || BREAK.test(text.slice(at, token.start));
    if (isNew) clauses.push({ tokens: [], hits: [], keys: new Set(), others: 0 });
    const clause = clauses.at(-1) as Clause;
    clause.tokens.push(token);
    if (token.key && own.has(token.key)) {
      clause.hits.push(token);
      clause.keys.add(token.key);
    } else clause.others++;
    at = token.end;
  }
  return clauses;
}

function without(text: string, tokens: Token[], clauses: Clause[]): string {
  const spans = clauses.flatMap(({ tokens: all, hits }) =>
    all.slice(all.indexOf(hits[0] as Token), all.indexOf(hits.at(-1) as Token) + 1),
  );
  return cutOut(text, tokens, new Set(spans));
}

const hasOdd = ({ hits }: Clause, { rare, foreign }: Wanted) =>
  hits.some(({ key = "", word }) => rare.has(key) && !foreign.has(key) && rarityOf(word) === "odd");

/**
 * A message that a Memory came from, or that asked to forget it, less the clauses that say it. It goes whole where
 * it has no other business, and no other Memory rests on it. One that `isItsSource` in other words goes too, if it is
 * short.
 */
export function withoutMemory(text: string, wanted: Wanted, { isItsSource = false, isNeeded = false } = {}): string {
  const tokens = tokensOf(text);
  const clauses = clausesOf(text, tokens, wanted);
  const said = new Set<string>();
  // The best say it first, so that "and migrate the invoices" is not taken for "invoices close on the 5th".
  const chosen = clauses
    .toSorted((one, other) => other.keys.size - one.keys.size)
    .filter((clause) => {
      const before = said.size;
      for (const key of clause.keys) said.add(key);
      return said.size > before || clause.others === 0 || hasOdd(clause, wanted);
    });
  // One everyday word in common, among others, is chance.
  const isChance = said.size < 2 && chosen.every((each) => each.others > 1 && !hasOdd(each, wanted));
  if (isChance) return isItsSource && !isNeeded && clauses.length <= SHORT_MESSAGE ? ERASED : text;
  const hasMore = clauses.some((each) =>
    chosen.includes(each) ? each.others >= OTHER_BUSINESS.beside : each.tokens.length >= OTHER_BUSINESS.alone,
  );
  return hasMore || isNeeded ? without(text, tokens, chosen) : ERASED;
}

/** Whether these terms are all of one of the versions'. "Deploys go out on Monday" is not "Deploys go out on Friday". */
export const saysAll = (keys: ReadonlySet<string>, versions: string[][]): boolean =>
  versions.some((terms) => terms.length > 1 && terms.every((key) => keys.has(key)));

/**
 * Any other message of its Thread, less the clauses that say a Memory again, or say nothing but a telling part of it.
 * Of whoever told it, a name or a code with next to nothing around it is enough.
 */
export function withoutRepeats(text: string, wanted: Wanted, versions: string[][], isTeller: boolean): string {
  const tokens = tokensOf(text);
  const chosen = clausesOf(text, tokens, wanted).filter((clause) => {
    const { keys, others } = clause;
    const hasRare = [...keys].some((key) => wanted.rare.has(key));
    // Two everyday words are a turn of phrase, and anyone's to use.
    return (
      (saysAll(keys, versions) && (hasRare || keys.size > 2)) ||
      (hasRare && others <= Number(isTeller && hasOdd(clause, wanted)))
    );
  });
  return without(text, tokens, chosen);
}
