const nested = (depth: number, line: (level: number) => string) =>
  Array.from({ length: depth }, (_, level) => line(level)).join("");

/** Each is repeated to the length that is asked for. */
const UNITS: Record<string, string> = {
  prose: "The cache is **keyed** by `host`, as [the guide](https://docs.python.org/3/) says.\n\n- One\n- Two\n\n",
  "nested lists": nested(40, (level) => `${"  ".repeat(level)}- a\n`),
  "lists on one line": `${"- ".repeat(20)}a\n`,
  "numbered lists on one line": `${"1. ".repeat(11)}a\n`,
  "one list in another": "- ",
  "short items": "- a\n",
  "nested quotes": `${"> ".repeat(20)}a\n\n`,
  "one quote in another": ">",
  "lazy quotes": `${"> ".repeat(20)}a\n${"b\n".repeat(5000)}`,
  paragraphs: "a\n\n",
  "wide table": `${"|a".repeat(200)}\n${"|-".repeat(200)}\n${"|b\n".repeat(2000)}\n`,
  "long table": `a|b\n-|-\n${"c|d\n".repeat(60_000)}`,
  emphasis: "*a* ",
  "open emphasis": "*a **b _c ",
  brackets: "[",
  "open pictures": "![a",
  "open links": "[a](",
  "link labels": "[a] ",
  definitions: "[a]: b\n",
  backticks: nested(300, (level) => `${"`".repeat(level + 1)}a`),
  "code spans": "`a` ",
  fences: "```\n",
  tags: "<a b=c ",
  "open comments": "<!-- ",
  "angle brackets": "<",
  entities: "&amp;\\*",
  addresses: nested(20_000, (level) => `https://a${level}.test/b `),
  "addresses run together": "https://a.test/",
  "bare hosts": "a.com ",
  "dotted word": "a.",
  "at signs": "a@",
  mentions: "@heddle @a/b ",
  spaces: " ",
  "line breaks": "\n",
  "one word": "a",
  accents: "\u0301",
  emoji: "👩‍👩‍👧",
};

export const texts = (length: number): [string, string][] =>
  Object.entries(UNITS).map(([name, unit]) => [
    name,
    `a\n\n${unit.repeat(Math.ceil(length / unit.length)).slice(0, length)}a https://a.test/b`,
  ]);
