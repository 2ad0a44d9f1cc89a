import type { Repository } from "../../../core/forge/repository.ts";
import { linesOf } from "../../../core/text.ts";
import { languageOf } from "./languages.ts";
import { alternatives, type Parsed, parse } from "./parse.ts";

// There is no index. git finds the few files that spell a name, and only those are parsed.

const MAX_MENTIONS = 30_000;

const BEFORE = {
  anywhere: String.raw`(?<![\w$])`,
  /** After a space or a type, and so not as `thing.name` or `call(name)`. */
  asIfDefined: String.raw`(?:(?<![^\s*&:])|(?<=def self\.))`,
};

/** The source files that spell each name. */
export async function filesSpelling(
  repository: Repository,
  sha: string,
  { names, how, path }: { names: string[]; how: keyof typeof BEFORE; path?: string },
): Promise<Map<string, Set<string>>> {
  const files = new Map(names.map((name) => [name, new Set<string>()]));
  if (names.length === 0) return files;
  const longestFirst = names.toSorted((one, other) => other.length - one.length);
  const pattern = String.raw`${BEFORE[how]}(?:${alternatives(longestFirst)})(?![\w$])`;
  const query = { pattern, path, exclude: "{node_modules,*.min.js}", isMatchOnly: true, limit: MAX_MENTIONS };
  for (const match of await repository.search(sha, query)) files.get(match.text)?.add(match.path);
  for (const paths of files.values()) for (const each of paths) if (!languageOf(each)) paths.delete(each);
  return files;
}

export async function parseAt(
  repository: Repository,
  sha: string,
  paths: string[],
  names: string[],
): Promise<Parsed[]> {
  const texts = await repository.readAll(sha, paths);
  const sources = paths.map((path) => ({ path, lines: linesOf(texts.get(path) ?? "") }));
  return parse(sources, names);
}

/** The first of each list, then the second of each, so that a cut leaves none without its best. */
export const inTurns = <Item>(lists: Item[][]): Item[] =>
  lists
    .flatMap((list) => list.map((item, rank) => ({ item, rank })))
    .sort((one, other) => one.rank - other.rank)
    .map(({ item }) => item);

const TEST =
  /(?:^|\/)(?:tests?|specs?|__tests__|__mocks__|testsuite|e2e)\/|(?:^|\/)test_|(?:[._-](?:test|spec)|Tests?)\.\w+$/;

export const isTest = (path: string): boolean => TEST.test(path);

export const testsLast = (one: string, other: string): number => Number(isTest(one)) - Number(isTest(other));
