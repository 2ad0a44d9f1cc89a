import type { Nodes, PhrasingContent, Root } from "mdast";
import { addressesIn, findAddresses, replaceAddresses, setApart, toUrl } from "./addresses.ts";

// A chat or a terminal makes links of its own in the words that it is sent, once their markup is gone: of a bare host's
// name, of words that emphasis had kept apart, of code that is sent as plain text. Only the tree's own links may be live.

const WORD_JOINER = "\u2060";

/** Looks the same, and is no address to any linker. */
export const joined = (address: string): string => address.replace(/[.:@。．｡]/g, `$&${WORD_JOINER}`);

/**
 * Markdown that reads the same, and in which no parser can find a link, a picture or a mention. What is added to it
 * after a space changes nothing of what came before.
 */
export const unlinked = (markdown: string): string =>
  markdown
    .replace(/\[([^[\]\n]*)\]\((?:[^\s()]|\([^\s()]*\))+\)/g, "$1")
    .replace(/[.:@#&<\]](?=[^\s#])|[。．｡]/g, `$&${WORD_JOINER}`);

const isWebLink = (node: Nodes) => "url" in node && /^(?:https?:\/\/|mailto:)/i.test(node.url);

const hasAddress = (text: string) => findAddresses(text).length > 0;

const targetsOf = (node: Nodes): string[] => [
  ...("url" in node && isWebLink(node) ? [node.url] : []),
  ...("children" in node ? node.children.flatMap(targetsOf) : []),
];

export const linksOf = (tree: Nodes): Set<string> => new Set(targetsOf(tree).flatMap(addressesIn));

/** Plain text in which only `links` can be found. */
export function onlyLinking(text: string, links: ReadonlySet<string>): string {
  return replaceAddresses(text, ({ kind, start, ends }) => {
    if (kind === "file") return;
    const live = ends.find((end) => links.has(toUrl(text.slice(start, end))?.href ?? ""));
    if (live) return kind === "email" ? undefined : setApart(text, start, live);
    const end = ends[1] ?? ends[0];
    return [joined(text.slice(start, end)), end];
  });
}

function inCode(value: string): PhrasingContent[] {
  const pieces: PhrasingContent[] = [];
  let at = 0;
  for (const { start, ends } of findAddresses(value)) {
    const end = ends[1] ?? ends[0];
    pieces.push(
      { type: "text", value: value.slice(at, start) },
      { type: "inlineCode", value: value.slice(start, end) },
    );
    at = end;
  }
  return [...pieces, { type: "text", value: value.slice(at) }];
}

/** What looks like an address and is no link becomes code, which can still be copied. */
export function withLooseAsCode(tree: Root): Root {
  function changed(node: Nodes): Nodes[] {
    if (isWebLink(node)) return [node];
    if (node.type === "text" || (node.type === "html" && hasAddress(node.value))) return inCode(node.value);
    // A chat cannot follow a path, and shows it beside its label.
    if (node.type === "link" && findAddresses(node.url).some(({ kind }) => kind !== "file"))
      return [...node.children.flatMap(changed), ...inCode(` (${node.url})`)];
    if (!("children" in node)) return [node];
    return [{ ...node, children: node.children.flatMap(changed) } as Nodes];
  }
  return changed(tree)[0] as Root;
}
