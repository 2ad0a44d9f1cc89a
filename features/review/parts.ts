import { posix } from "node:path";
import { estimateTokens } from "../../core/models/tokens.ts";

export type Shown = { path: string; text: string };

const TEST_FOLDER = /^(?:tests?|specs?|__tests__|e2e|testsuite)$/;
const TEST_AFFIX = /^test_|^Test(?=[A-Z])|[._-](?:tests?|spec|e2e|cy)$|(?<=[a-z\d])(?:Tests?|Spec|IT)$/;
/** A shorter name turns up in any text. */
const MIN_NAME_LENGTH = 4;

const plain = (name: string) => name.toLowerCase().replace(/[_-]/g, "");

const stemOf = (path: string) => plain(posix.parse(path).name.replace(TEST_AFFIX, ""));

const isTest = (path: string) =>
  TEST_AFFIX.test(posix.parse(path).name) || path.split("/").some((folder) => TEST_FOLDER.test(folder));

const isProse = (path: string) => /\.(?:mdx?|rst|adoc)$/i.test(path);

/** The file that a test is of: the nearest that bears its name, or else that it names. */
function subjectOf(test: Shown, byStem: Map<string, Shown[]>): Shown | undefined {
  const words = new Set(plain(test.text).match(/\w+/g));
  const named = [...words].flatMap((word) => (word.length >= MIN_NAME_LENGTH && byStem.get(word)) || []);
  const folders = new Set(posix.dirname(test.path).split("/"));
  const nearness = ({ path }: Shown) => path.split("/").filter((folder) => folders.has(folder)).length;
  return (byStem.get(stemOf(test.path)) ?? named).toSorted((one, other) => nearness(other) - nearness(one))[0];
}

function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return groups;
}

/** Each folder's files, each followed by its tests. Prose comes last, as the first to miss the budget. */
function foldersOf(files: Shown[]): Shown[][][] {
  const code = files.filter(({ path }) => !isTest(path) && !isProse(path));
  const byStem = groupBy(code, ({ path }) => stemOf(path));
  const families = groupBy(files, (file) => (isTest(file.path) && subjectOf(file, byStem)) || file);
  const folders = groupBy(
    [...families.keys()],
    ({ path }) => `${isProse(path) ? 2 : Number(isTest(path))}${posix.dirname(path)}/`,
  );
  const familyOf = (head: Shown) => [...new Set([head, ...(families.get(head) ?? [])])];
  return [...folders.keys()].sort().map((key) => (folders.get(key) ?? []).map(familyOf));
}

/** Fills bins in order. An item that is larger than a bin gets one to itself. */
function pack<Item>(items: Item[], sizeOf: (item: Item) => number, room: number): Item[][] {
  const bins: Item[][] = [];
  let left = 0;
  for (const item of items) {
    const size = sizeOf(item);
    if (size > left || bins.length === 0) {
      bins.push([]);
      left = room;
    }
    bins.at(-1)?.push(item);
    left -= size;
  }
  return bins;
}

const tokensOf = (files: Shown[]) => files.reduce((sum, { text }) => sum + estimateTokens(text), 0);

function cut({ path, text }: Shown, roomTokens: number): Shown[] {
  const [heading = "", ...rows] = text.split("\n");
  const pieces = pack(rows, (row) => estimateTokens(`${row}\n`), roomTokens - estimateTokens(heading));
  const label = (index: number) => (pieces.length > 1 ? `, piece ${index + 1} of ${pieces.length}` : "");
  return pieces.map((piece, index) => ({ path, text: [heading + label(index), ...piece].join("\n") }));
}

/** Related files stay together where they fit, and a file that fits nowhere is cut into pieces. */
export function intoParts(files: Shown[], roomTokens: number): Shown[][] {
  const fits = (some: Shown[]) => tokensOf(some) <= roomTokens;
  const units = foldersOf(files)
    .flatMap((families) => (fits(families.flat()) ? [families.flat()] : families))
    .flatMap((unit) => (fits(unit) ? [unit] : unit.flatMap((file) => cut(file, roomTokens)).map((piece) => [piece])));
  return pack(units, tokensOf, roomTokens).map((part) => part.flat());
}
