/** Seeded text with the word statistics of real talk: Zipf's law over 200,000 words, topics, and identifiers. */
const VOCABULARY = 200_000;
const TOPIC_WORDS = 12;

/** The commonest ranks. They make up about a third of the text, as they do of English. */
const FUNCTION_WORDS =
  `the to a and of i is in it that for this you we on with be not have but as are if so can was do at
  or from`.split(/\s+/);
const SYLLABLES = Array.from("bcdfghjklmnprstvz").flatMap((start) => Array.from("aiou", (vowel) => start + vowel));
const ENDINGS = ["", "", "", "s", "ed", "ing"];

export function createWriter(seed: number) {
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const below = (count: number) => Math.floor(random() * count);
  /** From 0, with a chance that falls as one over the rank. */
  const zipf = (count: number) => Math.floor((count + 1) ** random()) - 1;
  const pick = <Item>(items: Item[]) => items[below(items.length)] as Item;

  function spell(rank: number): string {
    const syllable = SYLLABLES[rank % SYLLABLES.length] as string;
    return rank < SYLLABLES.length ? `${syllable}rk` : syllable + spell(Math.floor(rank / SYLLABLES.length));
  }
  const name = () => spell(zipf(5000));
  const identifiers = [
    () => name() + name().replace(/^./, (first) => first.toUpperCase()),
    () => `${name()}_${name()}`,
    () => `src/${name()}/${name()}.ts`,
    () => `#${below(5000)}`,
    () => below(2 ** 28).toString(16) + below(2 ** 28).toString(16),
  ];

  function word(topic: number): string {
    const kind = random();
    if (kind < 0.02) return pick(identifiers)();
    if (kind < 0.15) return spell(100 + ((topic * 7919 + zipf(TOPIC_WORDS) * 613) % 20_000));
    const rank = zipf(VOCABULARY);
    return FUNCTION_WORDS[rank] ?? spell(rank) + pick(ENDINGS);
  }

  /** Mostly a sentence or two, and one in fifty a long post. */
  function message(topic: number): string {
    const length = random() < 0.02 ? 100 + below(400) : 3 + Math.floor(-Math.log(random()) * 22);
    return Array.from({ length }, () => word(topic)).join(" ");
  }

  /** Three to twelve of a message's words, as someone who half remembers it would ask. */
  function question(text: string): string {
    const words = text.split(" ");
    return Array.from({ length: 3 + below(10) }, () => pick(words)).join(" ");
  }

  return { below, zipf, message, question };
}
