import { isUtf8 } from "node:buffer";
import type { Action } from "../../features/runners/protocol.ts";
import { JobError, type Shell } from "./shell.ts";

// Each of these runs in the sandbox, where no link can lead out. The check on the path is for a clear answer.

type Of<Do> = Extract<Action, { do: Do }>;

const MAX_MATCHES = 100;
const MAX_LINE_LENGTH = 300;
const CONTEXT_LINES = 3;

const RESOLVE = `
top=$(pwd -P)
path=$(realpath -m -- "$1")
case "$path/" in "$top"/*) ;; *) refuse "$1 is outside the checkout. Give a path within it." ;; esac
`;

const READ = `[ -f "$path" ] || refuse "There is no file $1."; cat -- "$path"`;

const VIEW = `if [ -d "$path" ]; then ls -Ap -- "$path"; else ${READ}; fi`;

/** The file is replaced whole or not at all, and keeps its mode. */
const WRITE = `
[ ! -d "$path" ] || refuse "$1 is a folder."
mkdir -p -- "\${path%/*}"
draft="\${path%/*}/.heddle-draft"
trap 'rm -f -- "$draft"' EXIT
rm -f -- "$draft"
if [ -e "$path" ]; then cp -p -- "$path" "$draft"; fi
cat > "$draft"
mv -f -- "$draft" "$path"`;

const SEARCH = `
git rev-parse --git-dir >/dev/null 2>&1 && scope=--untracked || scope=--no-index
git -c core.quotePath=false grep "$scope" -nIP $3 -e "$2" -- "$1" | cut -b -${MAX_LINE_LENGTH * 4} | head -n ${MAX_MATCHES + 1} || [ $? != 128 ]`;

const READ_IF_THERE = `[ ! -f "$path" ] || cat -- "$path"`;

function ofText(bytes: Buffer, path: string): Buffer {
  if (bytes.includes(0)) throw new JobError(`${path} is binary, or text that is not UTF-8. Work on it with a command.`);
  return bytes;
}

const isAscii = (text: string) => !/\P{ASCII}/u.test(text);

export const view = async (shell: Shell, { path }: Of<"view">): Promise<string> =>
  ofText(await shell(RESOLVE + VIEW, [path]), path).toString();

export async function search(shell: Shell, { path, pattern, ignoreCase }: Of<"search">): Promise<string> {
  const found = (await shell(RESOLVE + SEARCH, [path, pattern, ignoreCase ? "-i" : ""])).toString();
  const lines = found
    .split("\n")
    .filter(Boolean)
    .map((line) => line.slice(0, MAX_LINE_LENGTH).toWellFormed());
  if (lines.length > MAX_MATCHES) lines[MAX_MATCHES] = `(Only the first ${MAX_MATCHES} are shown. Narrow it down.)`;
  return lines.join("\n") || "Nothing matches.";
}

export async function write(shell: Shell, { path, content }: Of<"write">): Promise<string> {
  if (!isUtf8(await shell(RESOLVE + READ_IF_THERE, [path]))) {
    const advice = "Use edit_file or a command, or delete it first if all of it is to go.";
    throw new JobError(`Nothing was changed: ${path} is not UTF-8, and this would lose its encoding. ${advice}`);
  }
  await shell(RESOLVE + WRITE, [path], content);
  return `Wrote ${path}.`;
}

export async function edit(shell: Shell, action: Of<"edit">): Promise<string> {
  const { path } = action;
  const bytes = ofText(await shell(RESOLVE + READ, [path]), path);
  // Latin-1 gives each byte a character of its own, so those that are not replaced go back as they came.
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  if (encoding === "latin1" && !isAscii(action.old + action.new)) {
    const advice = "Keep `old` and `new` to ASCII, or use a command such as iconv.";
    throw new JobError(`Nothing was changed: ${path} is not UTF-8. ${advice}`);
  }
  const show = (text: string) => Buffer.from(text, encoding).toString();
  const { content, excerpt } = replace(bytes.toString(encoding), action, show);
  await shell(RESOLVE + WRITE, [path], Buffer.from(content, encoding));
  return `Edited ${path}:\n${show(excerpt)}`;
}

const lineAfter = (text: string) => text.split("\n").length;

const numbered = (text: string, from: number, to: number) =>
  text
    .split(/\r?\n/)
    .map((line, index) => `${index + 1}\t${line}`)
    .slice(Math.max(0, from - 1), to)
    .join("\n");

function replace(
  text: string,
  action: Of<"edit">,
  show: (text: string) => string,
): { content: string; excerpt: string } {
  // A model never sees a file's carriage returns, and so writes none.
  const isCrlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
  const [old = "", fresh = ""] = [action.old, action.new].map((part) =>
    isCrlf ? part.replace(/\r?\n/g, "\r\n") : part,
  );
  const [before = "", ...rest] = text.split(old);
  if (rest.length === 0)
    throw new JobError(`Nothing was changed: \`old\` is not in ${action.path}. ${hint(show(text), old)}`);
  if (rest.length > 1 && !action.all) {
    throw new JobError(
      `Nothing was changed: \`old\` is in ${action.path} ${rest.length} times. Add lines around it, or set \`all\`.`,
    );
  }
  const content = [before, ...rest].join(fresh);
  const excerpt = numbered(content, lineAfter(before) - CONTEXT_LINES, lineAfter(before + fresh) + CONTEXT_LINES);
  return { content, excerpt: rest.length > 1 ? `${excerpt}\n(and in ${rest.length - 1} more places)` : excerpt };
}

/** Most misses are in the spacing, or in one line of several. */
function hint(text: string, old: string): string {
  const squeezed = (lines: string) => lines.split("\n").map((line) => line.replace(/\s+/g, ""));
  const [have, wanted] = [squeezed(text), squeezed(old)];
  const landmark = wanted
    .filter((line) => line && have.includes(line))
    .sort((one, other) => other.length - one.length)[0];
  if (!landmark) return "View the file, and copy its text exactly, without the line numbers.";
  const start = have.indexOf(landmark) - wanted.indexOf(landmark);
  return `The nearest is:\n${numbered(text, start, start + wanted.length + 1)}`;
}
