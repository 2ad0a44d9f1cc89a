import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { OutsideError } from "../../../core/errors/outside-error.ts";
import type { Span } from "../diffs/diff.ts";
import { type Kind, type Language, languageOf } from "./languages.ts";

export type Source = { path: string; lines: string[] };

/** `line` is the one that names it, which may come after annotations. */
export type Definition = { name: string; kind: Kind; span: Span; line: number };

/** A name in the code itself: in no comment, string or import, and not where it is defined. */
export type Use = { name: string; line: number };

/** Both are in the file's order. */
export type Parsed = Source & { definitions: Definition[]; uses: Use[] };

export const NAME = /^[\p{L}_$][\p{L}\p{N}_$]*[?!]?$/u;

const PACKAGE = `@ast-grep/cli-${process.platform}-${process.arch}${process.platform === "linux" ? "-gnu" : ""}`;
const TIMEOUT_MS = 20_000;
const MAX_LINES = 30_000;
/** A longer one marks a file as minified. */
const MAX_LINE_LENGTH = 5000;
const FOUND = /^::\w+ file=(\d+)\.\w+,line=(\d+),endLine=(\d+),title=\w+-(\w+)::(.*)$/gm;

export const alternatives = (names: string[]): string => names.join("|").replace(/[$?]/g, "\\$&");

function rulesOf({ name: language, defines, names, imports }: Language, wanted: string[]): object[] {
  const use = {
    all: [names, { regex: `^(${alternatives(wanted)})$`, pattern: "$NAME" }],
    ...(imports && { not: { inside: { ...imports, stopBy: "end" } } }),
  };
  return Object.entries({ ...defines, use: wanted.length > 0 ? [use] : [] })
    .filter(([, any]) => any.length > 0)
    .map(([kind, any]) => ({ id: `${language}-${kind}`, language, severity: "info", message: "$NAME", rule: { any } }));
}

/** In a process of its own, which sees copies under names of our choosing, and none of Heddle's environment. */
async function scan(files: [name: string, text: string][], rules: object[]): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "heddle-syntax-"));
  try {
    const settings: typeof files = [
      ["sgconfig.yml", "ruleDirs: []"],
      ["rules.yml", rules.map((rule) => JSON.stringify(rule)).join("\n---\n")],
    ];
    for (const [name, text] of [...settings, ...files]) await writeFile(join(folder, name), text);
    const args = ["scan", "--rule=rules.yml", "--format=github", "--threads=2", ...files.map(([name]) => name)];
    try {
      const program = createRequire(import.meta.url).resolve(`${PACKAGE}/ast-grep`);
      const options = { cwd: folder, env: {}, timeout: TIMEOUT_MS, maxBuffer: 32 * 2 ** 20 };
      return (await promisify(execFile)(program, args, options)).stdout;
    } catch (cause) {
      const advice = `It needs the package ${PACKAGE}. Use search_code instead.`;
      throw Object.assign(new OutsideError("invalid", `ast-grep could not read the code. ${advice}`), { cause });
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export const isReadable = ({ lines }: Source) =>
  lines.length <= MAX_LINES && lines.every((line) => line.length <= MAX_LINE_LENGTH);

/** Each file's definitions, and its uses of these names. One in a language that is not known has neither. */
export async function parse(sources: Source[], names: string[] = []): Promise<Parsed[]> {
  const parsed = sources.map((source): Parsed => ({ ...source, definitions: [], uses: [] }));
  const known = sources.flatMap((source, index) => {
    const language = languageOf(source.path);
    return language && source.lines.length > 0 && isReadable(source) ? { ...source, language, index } : [];
  });
  if (known.length === 0) return parsed;
  const output = await scan(
    known.map(({ index, language, lines }) => [`${index}.${language.endings[0]}`, lines.join("\n")]),
    [...new Set(known.map(({ language }) => language))].flatMap((language) => rulesOf(language, names)),
  );
  for (const [, index, from, to, kind, name = ""] of output.matchAll(FOUND)) {
    const [file, first, last] = [parsed[Number(index)], Number(from), Number(to)];
    if (!file || !NAME.test(name)) continue;
    if (kind === "use") file.uses.push({ name, line: first });
    else {
      const offset = file.lines.slice(first - 1, last).findIndex((line) => line.includes(name) && !/^\s*@/.test(line));
      file.definitions.push({ name, kind: kind as Kind, span: [first, last], line: first + Math.max(0, offset) });
    }
  }
  for (const file of parsed) {
    const seen = new Set(file.definitions.map(({ line, name }) => `${line} ${name}`));
    file.definitions.sort((one, other) => one.span[0] - other.span[0] || other.span[1] - one.span[1]);
    file.uses = file.uses
      .filter(({ line, name }) => !seen.has(`${line} ${name}`) && seen.add(`${line} ${name}`))
      .sort((one, other) => one.line - other.line);
  }
  return parsed;
}

/** The definitions that these lines lie in, outermost first. */
export const definitionsAround = ({ definitions }: Parsed, [first, last]: Span): Definition[] =>
  definitions.filter(({ span }) => span[0] <= first && last <= span[1]);

/** The last line of a call or a signature that starts on `line`: where its parentheses close, or a body opens. */
export function endOfArguments(lines: string[], line: number, most: number): number {
  let depth = 0;
  const length = lines.slice(line - 1, line - 1 + most).findIndex((text) => {
    depth += text.split("(").length - text.split(")").length;
    return depth <= 0 || /(?:\)|=>) *\{$/.test(text);
  });
  return length < 0 ? Math.min(line + most - 1, lines.length) : line + length;
}
