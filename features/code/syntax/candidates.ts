import type { Repository } from "../../../core/forge/repository.ts";
import { linesOf } from "../../../core/text.ts";
import { languageOf } from "./languages.ts";
import { alternatives, isReadable, type Parsed, parse } from "./parse.ts";

// There is no index. git finds the few files that spell a name, and only those are parsed.

const MAX_MENTIONS = 20_000;

const BEFORE = {
  anywhere: String.raw`(?<![\w$])`,
  /** After a space or a type, and so not as `thing.name` or `call(name)`. */
  asIfDefined: String.raw`(?:(?<![^\s*&:])|(?<=def self\.))`,
};

/** The source files that spell each name. Past a limit they are not all, and `isWhole` is false. */
export async function filesSpelling(
  repository: Repository,
  sha: string,
  { names, how, path }: { names: string[]; how: keyof typeof BEFORE; path?: string },
): Promise<{ files: Map<string, Set<string>>; isWhole: boolean }> {
  const files = new Map(names.map((name) => [name, new Set<string>()]));
  if (names.length === 0) return { files, isWhole: true };
  const longestFirst = names.toSorted((one, other) => other.length - one.length);
  const pattern = String.raw`${BEFORE[how]}(?:${alternatives(longestFirst)})(?![\w$])`;
  const query = { pattern, path, exclude: "{node_modules,*.min.js}", isMatchOnly: true, limit: MAX_MENTIONS };
  const matches = await repository.search(sha, query);
  for (const match of matches) if (languageOf(match.path)) files.get(match.text)?.add(match.path);
  return { files, isWhole: matches.length < MAX_MENTIONS };
}

/** Those of the files that can be parsed. */
export async function parseAt(
  repository: Repository,
  sha: string,
  paths: string[],
  names: string[],
): Promise<Parsed[]> {
  const texts = await repository.readAll(sha, paths);
  const sources = paths
    .filter((path) => texts.has(path))
    .map((path) => ({ path, lines: linesOf(texts.get(path) ?? "") }));
  return parse(sources.filter(isReadable), names);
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
