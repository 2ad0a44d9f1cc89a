/** BM25's constants: how soon repeats stop counting, and how far length counts against a text. */
export const P = {
  k1: 1.2,
  b: 0.3,
  len: 20,
  before1: 0.5,
  before2: 0.25,
  after1: 0.25,
  after2: 0.125,
  speaker: 1.5,
  seeds: 40,
  n: 4,
  prior: 0,
  q: 0,
  tag: 1,
  far: 0,
  reach: 2,
  pair: 0,
};

export type Candidate = { id: number; words: string; tags: string; text: string };
export type Window = { id: number; before: number[]; after: number[] };

export function countTerms(terms: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

const density = (count: number, length: number) => count / (1 - P.b + (P.b * length) / P.len);
const saturate = (amount: number) => amount / (amount + P.k1);

export const weightOf = (count: number, length: number): number => saturate(density(count, length));

export function rank(rarities: Map<string, number>, candidates: Candidate[], windows: Window[]): number[] {
  const read = new Map(
    candidates.map(({ id, words, tags, text }) => {
      const terms = words.split(" ");
      return [
        id,
        {
          counts: countTerms(terms.filter((term) => rarities.has(term))),
          length: terms.length,
          tags: tags.split(" "),
          asks: /\?\s*$/.test(text),
          hasQ: text.includes("?"),
        },
      ];
    }),
  );
  const scores = new Map<number, number>();
  for (const { id: seed, before, after } of windows) {
    const line = [...before.toReversed(), seed, ...after];
    for (const [index, id] of line.entries()) {
      const own = read.get(id);
      if (!own) continue;
      let score = 0;
      let isSpeaker = false;
      for (const [term, rarity] of rarities) {
        let amount = 0;
        for (const [at, otherId] of line.entries()) {
          const other = read.get(otherId);
          const count = other?.counts.get(term);
          if (!other || !count) continue;
          const share = [P.before2, P.before1 + (other.hasQ ? P.q : 0), 1, P.after1, P.after2][at - index + 2] ?? P.far;
          amount += share * density(count, other.length);
        }
        if (own.tags.includes(term)) {
          amount += P.tag;
          isSpeaker ||= !term.includes(":");
        }
        score += rarity * saturate(amount);
      }
      score *= (isSpeaker ? P.speaker : 1) * own.length ** P.prior;
      if (score > (scores.get(id) ?? 0)) scores.set(id, score);
    }
  }
  return [...scores].sort(([a, one], [b, other]) => other - one || b - a).map(([id]) => id);
}
