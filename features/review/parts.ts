import { posix } from "node:path";
import { estimateTokens } from "../../core/models/tokens.ts";

export type Shown = { path: string; text: string };

const TEST_FOLDER = /^(?:tests?|specs?|__tests__)$/;
const TEST_AFFIX = /^test_|[._-](?:test|spec)$|Tests?$/;

const stemOf = (path: string) => posix.parse(path).name.replace(TEST_AFFIX, "");

const isTest = (path: string) =>
  TEST_AFFIX.test(posix.parse(path).name) || path.split("/").some((folder) => TEST_FOLDER.test(folder));

/** A folder's files, each with the tests that bear its name. Prose comes last, as the first to miss the budget. */
function groupsOf(files: Shown[]): Shown[][] {
  const homes = new Map(files.filter(({ path }) => !isTest(path)).map(({ path }) => [stemOf(path), path]));
  const groups = new Map<string, Shown[]>();
  for (const file of files) {
    const home = (isTest(file.path) && homes.get(stemOf(file.path))) || file.path;
    const rank = /\.(?:mdx?|rst|adoc)$/i.test(home) ? 2 : Number(isTest(home));
    const key = `${rank}${posix.dirname(home)}/`;
    groups.set(key, [...(groups.get(key) ?? []), file]);
  }
  return [...groups.keys()].sort().map((key) => groups.get(key) ?? []);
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
  const units = groupsOf(files).flatMap((group) =>
    tokensOf(group) <= roomTokens ? [group] : group.flatMap((file) => cut(file, roomTokens)).map((piece) => [piece]),
  );
  return pack(units, tokensOf, roomTokens).map((part) => part.flat());
}
