import { isDateTag } from "./dates.ts";

/** BM25's constants: how soon repeats stop counting, and how far length counts against a text. */
const SATURATION = 1.2;
const LENGTH_PENALTY = 0.5;
const USUAL_TERMS = 20;

/** What a word counts for from two messages before a message to two after. A reply leans on what it answers. */
const SHARES = [0.25, 0.5, 1, 0.25, 0.125];
export const NEIGHBOURS = 2;

const NAMED_AUTHOR_BOOST = 1.5;

/** Of reciprocal rank fusion. Nearest neighbours are found however far they are, so they count for less than words. */
const FUSION_OFFSET = 5;
const MEANING_SHARE = 0.7;

export type Candidate = { id: number; words: string; tags: string };

/** A Passage between its neighbours, in the order in which they were said. */
export type Window = number[];

export function countTerms(terms: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

const density = (count: number, length: number) =>
  count / (1 - LENGTH_PENALTY + (LENGTH_PENALTY * length) / USUAL_TERMS);
const saturate = (amount: number) => amount / (amount + SATURATION);

/** From 0 to 1, for a term that a text of `length` terms has `count` times. */
export const weightOf = (count: number, length: number): number => saturate(density(count, length));

const bestFirst = (scores: Map<number, number>): number[] =>
  [...scores].sort(([id, score], [otherId, otherScore]) => otherScore - score || otherId - id).map(([id]) => id);

/** BM25 over each Passage with its neighbours. Only a candidate lends words, and none lends its author or date. */
export function rank(rarities: Map<string, number>, candidates: Candidate[], windows: Window[]): number[] {
  const matches = new Map(candidates.map((candidate) => [candidate.id, matchesOf(candidate, rarities)]));
  const scores = new Map<number, number>();
  for (const window of windows) {
    const line = window.flatMap((id) => matches.get(id) ?? []);
    for (const [index, { id, tags }] of line.entries()) {
      const amounts = countTerms(tags);
      for (const [offset, share] of SHARES.entries()) {
        for (const [term, amount] of line[index + offset - NEIGHBOURS]?.densities ?? []) {
          amounts.set(term, (amounts.get(term) ?? 0) + share * amount);
        }
      }
      let sum = 0;
      for (const [term, amount] of amounts) sum += (rarities.get(term) ?? 0) * saturate(amount);
      const score = tags.some((tag) => !isDateTag(tag)) ? sum * NAMED_AUTHOR_BOOST : sum;
      if (score > (scores.get(id) ?? 0)) scores.set(id, score);
    }
  }
  return bestFirst(scores);
}

function matchesOf({ id, words, tags }: Candidate, rarities: Map<string, number>) {
  const isAsked = (term: string) => rarities.has(term);
  const terms = words.split(" ");
  const counts = [...countTerms(terms.filter(isAsked))];
  const densities = counts.map(([term, count]) => [term, density(count, terms.length)] as const);
  return { id, densities, tags: tags.split(" ").filter(isAsked) };
}

export function mergeRankings(byWords: number[], byMeaning: number[]): number[] {
  const scores = new Map(byWords.map((id, place) => [id, 1 / (FUSION_OFFSET + place)]));
  for (const [place, id] of byMeaning.entries()) {
    scores.set(id, (scores.get(id) ?? 0) + MEANING_SHARE / (FUSION_OFFSET + place));
  }
  return bestFirst(scores);
}
