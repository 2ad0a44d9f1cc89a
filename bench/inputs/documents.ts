const times = (count: number, each: (index: number) => string, glue = "\n") =>
  Array.from({ length: count }, (_, index) => each(index)).join(glue);

const ignoring = (count: number, each: (index: number) => string) =>
  `ignore:\n${times(Math.ceil(count / 500), (row) => `  - text: [${times(Math.min(count, 500), (at) => each(row * 500 + at), ", ")}]`)}`;

/** Each is within the limit on length. */
export const documents: [string, string][] = Object.entries({
  "20,000 keys": times(20_000, (at) => `k${at}: 1`),
  "4,900 keys": times(4900, (at) => `k${at}: 1`),
  "one long key": `? ${"k".repeat(250_000)}\n: 1`,
  "deep brackets": `ignore: ${"[".repeat(100_000)}${"]".repeat(100_000)}`,
  "deep dashes": `${"- ".repeat(100_000)}a`,
  "deep indents": times(700, (at) => `${" ".repeat(at)}a:`),
  "deep keys": `${"? ".repeat(100_000)}a`,
  commas: `[${",".repeat(29_000)}]`,
  "stray brackets": "]".repeat(29_000),
  "bad escapes": `setup: "${"\\q".repeat(125_000)}"`,
  "empty lines": `${"\n".repeat(250_000)}setup: a`,
  comments: `${"#\n".repeat(125_000)}setup: a`,
  "long text": `setup: |\n${" a\n".repeat(80_000)}`,
  "trailing spaces": `setup: a${" ".repeat(250_000)}b\n c`,
  documents: "---\n".repeat(60_000),
  aliases: `a: [${times(4500, (at) => `&a${at} 1`, ",")}]\nb: [${times(4500, (at) => `*a${at}`, ",")}]`,
  "aliases of aliases": `a0: &a0 [1]\n${times(40, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`)}`,
  "merges of merges": `a0: &a0 {k: 1}\n${times(40, (at) => `a${at + 1}: &a${at + 1} {<<: [*a${at}, *a${at}]}`)}`,
  "3,000 faulty conditions": `ignore:\n${times(3000, (at) => `  - k${at}: 1`)}`,
  "9,000 words": ignoring(9000, (at) => `word${at}`),
  "9,000 expressions": ignoring(9000, (at) => `/a${at}b+/`),
  "wide ranges": ignoring(400, (at) => `"/${at}${"[B-𞥂]".repeat(18)}/i"`),
  "500 unknown tools": `tools: { deny: [${times(500, (at) => `${"x*".repeat(200)}${at}`, ", ")}] }`,
});
