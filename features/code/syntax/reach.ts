import { posix } from "node:path";
import { familyOf } from "./languages.ts";
import type { Parsed } from "./parse.ts";

// There are no types to go by. A name is taken to mean a definition if its file reaches that one's, or else if it is
// distinct and nothing else bears it.

/** A long name of several words is seldom borne by chance. */
export const isDistinct = (name: string): boolean =>
  name.length >= 8 && /[a-z\d][A-Z]|[a-z\d]_[a-z]|[A-Z]_[A-Z]/.test(name);

const IMPORT = /^\s*(?:import|from)\b|\bfrom ["']|\b(?:require|import)\(/;
const FOLDERS_OWN = /^(?:index|mod|lib|__init__)$/;

const plain = (word: string) => word.replace(/[-_]/g, "").toLowerCase();

/** Whether this file reaches another: it is the same, or of its Go package, or it names the other's module or class. */
export function reachOf({ path, lines }: Parsed): (other: string) => boolean {
  const family = familyOf(path);
  if (family === "Go") {
    const imported = lines.flatMap((line) => /^(?:import)?\s+\S* ?"(\S+)"$/.exec(line)?.[1] ?? []);
    return (other) => {
      const folder = posix.dirname(other);
      return folder === posix.dirname(path) || imported.some((each) => each.endsWith(`/${folder}`));
    };
  }
  const text = (family === "script" || family === "Python" ? lines.filter((line) => IMPORT.test(line)) : lines).join(
    "\n",
  );
  const words = new Set(text.match(family === "script" ? /[\w-]+/g : /\w+/g)?.map(plain));
  return (other) => {
    const { dir, name } = posix.parse(other);
    const module = FOLDERS_OWN.test(name) ? posix.basename(dir.replace(/\/src$/, "")) : name;
    return other === path || module.split(".").every((word) => words.has(plain(word)));
  };
}

/** Whether the file has a variable of that name. */
export function shadows({ lines, uses }: Parsed, name: string): boolean {
  const ways = [`const ${name} `, `let ${name} `, `var ${name} `, `${name} := `];
  return uses.some((use) => use.name === name && ways.some((way) => lines[use.line - 1]?.includes(way)));
}
