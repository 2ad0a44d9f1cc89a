import { readdirSync, readFileSync } from "node:fs";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";

const PAGES = ["README.md", ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))];

export const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];

export function nodesIn(page) {
  const tree = fromMarkdown(readFileSync(page, "utf8"), { extensions: [gfm()], mdastExtensions: gfmFromMarkdown() });
  return descendants(tree).map((node) => ({ ...node, page, at: `${page}:${node.position?.start.line}` }));
}

const nodes = PAGES.flatMap(nodesIn);

/** Those of these types on every page, each with its `page` and, in `at`, its line too. */
export const nodesOf = (...types) => nodes.filter(({ type }) => types.includes(type));

export const blocks = (...languages) => nodesOf("code").filter(({ lang }) => languages.includes(lang));

/** Each simple command of a shell example as its words, without comments, redirections and quotation marks. */
export function commandsIn(script) {
  const substituted = [...script.matchAll(/\$\(([^()]*)\)/g)].flatMap(([, inner]) => commandsIn(inner));
  const tokens = script
    .replaceAll("\\\n", " ")
    .replace(/\$\([^()]*\)/g, "OUTPUT")
    .match(/#.*|\d?[<>]+&? *[^\s)]+|[\n;|&()]|(?:"[^"]*"|'[^']*'|[^\s;|&()<>"'])+/g);
  const commands = [[]];
  for (const token of tokens ?? []) {
    if (/^[\n;|&()]$/.test(token)) commands.push([]);
    else if (!/^(?:#|\d?[<>])/.test(token)) commands.at(-1).push(token.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  }
  return [...substituted, ...commands].filter((words) => words.length > 0);
}

export const shellCommands = blocks("sh").flatMap(({ value, at }) => commandsIn(value).map((words) => ({ words, at })));

/** Commands that are named in a sentence, where arguments may be left out or stand for any value. */
export const mentionedCommands = nodesOf("inlineCode").flatMap(({ value, at }) =>
  commandsIn(value.replace(/[[\]]/g, "")).map((words) => ({ words, at })),
);

/** What `check` throws for each, with where it stands. There must be some to check. */
export async function faultsIn(examples, check) {
  if (examples.length === 0) return ["No such example was found."];
  const faults = [];
  for (const example of examples) {
    try {
      await check(example);
    } catch (error) {
      faults.push(`${example.at}: ${error.message}`);
    }
  }
  return faults;
}
