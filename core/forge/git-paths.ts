import { posix } from "node:path";
import { OutsideError } from "../errors/outside-error.ts";

const MAX_GLOBS = 100;

export const tidy = (path: string): string => posix.join("/", path).replace(/^\/|\/$/g, "");

/** `{a,b}.ts` is `a.ts` and `b.ts`, which git does not know. */
function expandBraces(glob: string): string[] {
  const globs = [glob];
  for (let at = 0; at < globs.length; ) {
    const each = globs[at] ?? "";
    const group = /\{[^{},]*,[^{}]*\}/.exec(each);
    if (!group) at++;
    else {
      const choices = group[0].slice(1, -1).split(",");
      const [before, after] = [each.slice(0, group.index), each.slice(group.index + group[0].length)];
      globs.splice(at, 1, ...choices.map((choice) => before + choice.trim() + after));
    }
    if (globs.length > MAX_GLOBS) throw new OutsideError("invalid", `Braces may give at most ${MAX_GLOBS} paths.`);
  }
  return globs;
}

/** Commas may part several, or be in a name. */
function pathsIn(given: string): string[] {
  const listed = expandBraces(given).flatMap((each) => [each, ...each.split(/, */)]);
  return [...new Set([given, ...listed].map(tidy))].filter(Boolean);
}

/** `app/[id]` is a folder as well as a glob, and a glob may name folders. */
function specsOf(path: string, isAtAnyDepth: boolean, magic = ""): string[] {
  const glob = isAtAnyDepth && !path.includes("/") ? `**/${path}` : path;
  return [`:(${magic}literal)${path}`, `:(${magic}glob)${glob}`, `:(${magic}glob)${glob}/**`];
}

/** `*.ts` is meant at any depth. */
export const pathspecs = (given = ""): string[] => pathsIn(given).flatMap((path) => specsOf(path, path.includes("*")));

/** As in .gitignore, any name with no slash is left out at any depth. */
export const exclusions = (given = ""): string[] => pathsIn(given).flatMap((path) => specsOf(path, true, "exclude,"));
