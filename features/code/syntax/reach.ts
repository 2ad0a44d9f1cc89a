import { posix } from "node:path";
import { familyOf } from "./languages.ts";
import { alternatives, type Parsed, type Use } from "./parse.ts";

// There are no types to go by. A name is taken to mean a definition if its file reaches that one's, or else if it is
// distinct and nothing else bears it.

/** A long name of several words is seldom borne by chance. */
export const isDistinct = (name: string): boolean =>
  name.length >= 8 && /[a-z\d][A-Z]|[a-z\d]_[a-z]|[A-Z]_[A-Z]/.test(name);

const IMPORT = /^\s*(?:import|from)\b|\bfrom ["']|\b(?:require|import)\(/;

const imports = (lines: string[]) => lines.filter((line) => IMPORT.test(line)).join("\n");

/** The words by which a file names others. In any other language, those are the names of classes. */
const MENTIONS: Record<string, (lines: string[]) => string[] | null> = {
  script: (lines) => imports(lines).match(/[\w-]+/g),
  Python: (lines) => imports(lines).match(/\w+/g),
  Rust: (lines) => lines.join("\n").match(/\b\w+(?=::)|(?<=\bmod |::)\w+(?=;)|\b[A-Z]\w+/g),
  Cpp: (lines) => lines.join("\n").match(/(?<![\w-])[\w-]+(?=\.h(?:pp)?[">])/g),
};

const plain = (word: string) => word.replace(/[-_]/g, "").toLowerCase();

/** What other files call this one. */
function moduleOf(path: string): string {
  const { dir, name } = posix.parse(path);
  return /^(?:index|mod|lib|__init__)$/.test(name) ? posix.basename(dir.replace(/\/src$/, "")) : name;
}

/** Whether this file reaches another: it is the same, or of its Go package, or it names the other's module or class. */
export function reachOf({ path, lines }: Parsed): (other: string) => boolean {
  const family = familyOf(path) ?? "";
  if (family === "Go") {
    const imported = lines.flatMap((line) => /^(?:import)?\s+(?:\S+ )?"(\S+)"$/.exec(line)?.[1] ?? []);
    return (other) => {
      const folder = posix.dirname(other);
      return folder === posix.dirname(path) || imported.some((each) => each.endsWith(`/${folder}`));
    };
  }
  const mentions = MENTIONS[family] ?? ((all) => all.join("\n").match(/\b[A-Z]\w+/g));
  const words = new Set(mentions(lines)?.map(plain));
  return (other) =>
    other === path ||
    moduleOf(other)
      .split(".")
      .every((word) => words.has(plain(word)));
}

/**
 * Whether a use looks meant for what the file at `path` defines, by what stands before its dot. In `cart.total()`,
 * `cart` must be like the file's name or its folder's. A distinct name may follow anything but another class.
 */
export function isAimedAt(path: string, file: Parsed, { name, line }: Use): boolean {
  const text = file.lines[line - 1] ?? "";
  const before = text.slice(0, text.search(new RegExp(`(?<![\\w$])${alternatives([name])}(?![\\w$])`))).slice(-80);
  const [access, receiver = ""] = /(\w*)(?:\(\))?[?!&]?(?:\.|::|->)$/.exec(before) ?? [];
  if (!access || /^(?:this|self|super|cls)$/i.test(receiver)) return true;
  if (isDistinct(name) && !/^[A-Z]/.test(receiver)) return true;
  const word = plain(receiver);
  const owners = [moduleOf(path), posix.basename(posix.dirname(path))].map(plain).filter(Boolean);
  return word.length > 2 && owners.some((owner) => owner.includes(word) || word.includes(owner));
}

/** Whether the file has a variable of that name. */
export function shadows({ lines, uses }: Parsed, name: string): boolean {
  const word = alternatives([name]);
  const declared = new RegExp(`\\b(?:const|let|var) ${word}\\b|\\b${word} :=`);
  return uses.some((use) => use.name === name && declared.test(lines[use.line - 1] ?? ""));
}
