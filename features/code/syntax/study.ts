import type { ChangedFile } from "../../../core/forge/repository.ts";
import { type Sides, sidesOf } from "../diffs/diff.ts";
import { languageOf } from "./languages.ts";
import { type Definition, definitionsAround, endOfArguments, NAME, type Parsed, parse } from "./parse.ts";

/** A name whose users may no longer fit it. */
export type Altered = { name: string; how: "changed" | "is gone" };

/** What syntax tells of one changed file. */
export type Study = Pick<Sides, "sites"> & {
  file: ChangedFile;
  after: Parsed;
  altered: Altered[];
  /** What its added lines call, and its removed ones did not. */
  called: string[];
};

const MAX_CALLED = 1000;
const MAX_LINES_OF_SIGNATURE = 40;
/** An edit to a longer one, such as a table of routes, seldom bears on those who name it. */
const MAX_LINES_OF_VALUE = 60;
const CONSTRUCTOR = /^(?:constructor|__init__|initialize|__construct)$/;
const CALL = /(?<![\w$])[A-Za-z_$][\w$]{2,60}(?=(?:<[\w ,.[\]]*>)?\()|(?<=(?<!\w)<)[A-Z]\w{2,60}/g;
/** It needs no parentheses. */
const RUBY_CALL = /(?<![\w@:])[a-z_]\w{2,60}[?!]?(?![\w:])/g;

function callsOn(path: string, source: string[], lines: Set<number>): string[] {
  const call = languageOf(path)?.name === "Ruby" ? RUBY_CALL : CALL;
  return [...lines]
    .flatMap((line) => source[line - 1]?.slice(0, 500).match(call) ?? [])
    .filter((name) => NAME.test(name));
}

/** What a user of it depends on, however it is spaced. */
function signatureOf({ lines }: Parsed, { kind, line, span }: Definition): string {
  const last = kind === "value" ? span[1] : Math.min(endOfArguments(lines, line, MAX_LINES_OF_SIGNATURE), span[1]);
  return lines
    .slice(line - 1, last)
    .join("")
    .replace(/\s+|,(?=\s*[)\]}])/g, "");
}

function alteredIn(before: Parsed, after: Parsed, removed: Set<number>, standing: Set<string>): Altered[] {
  const lostLines = ({ span: [first, last] }: Definition) =>
    last - first < MAX_LINES_OF_VALUE && [...removed].some((line) => first <= line && line <= last);
  const altered = before.definitions
    // A type or a table that has only grown still fits its users.
    .filter((each) => !standing.has(signatureOf(before, each)) && (each.kind !== "value" || lostLines(each)))
    .map((each): Altered => {
      const owner = definitionsAround(before, each.span).findLast(({ kind }) => kind === "class");
      const name = CONSTRUCTOR.test(each.name) && owner ? owner.name : each.name;
      return { name, how: after.definitions.some((one) => one.name === name) ? "changed" : "is gone" };
    });
  return [...new Map(altered.map((each) => [each.name, each])).values()];
}

/** `source` is the new file, which only a file that was edited needs. */
export async function studyFiles(files: { file: ChangedFile; source?: string[] }[]): Promise<Study[]> {
  const all = files.map(({ file, source }) => {
    const sides = sidesOf(file, languageOf(file.path) && source);
    const old = new Set(callsOn(file.path, sides.before, sides.removed));
    return { file, ...sides, calls: callsOn(file.path, sides.after, sides.added).filter((name) => !old.has(name)) };
  });
  const [olds, news] = await Promise.all([
    parse(all.map(({ file, before }) => ({ path: file.path, lines: before }))),
    parse(
      all.map(({ file, after }) => ({ path: file.path, lines: after })),
      [...new Set(all.flatMap(({ calls }) => calls))].slice(0, MAX_CALLED),
    ),
  ]);
  return all.flatMap(({ file, sites, added, removed, calls }, index) => {
    const [before, after] = [olds[index], news[index]];
    if (!before || !after) return [];
    const standing = new Set(after.definitions.map((each) => signatureOf(after, each)));
    const inCode = new Set(after.uses.filter(({ line }) => added.has(line)).map(({ name }) => name));
    const called = [...new Set(calls)].filter((name) => inCode.has(name));
    return { file, after, sites, called, altered: alteredIn(before, after, removed, standing) };
  });
}
