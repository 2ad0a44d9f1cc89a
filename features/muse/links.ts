import type { Nodes, RootContent } from "mdast";
import { parseMarkdown } from "../../core/markdown/parse.ts";
import { writeMarkdown } from "../../core/markdown/write.ts";

const linksIn = (node: Nodes): string[] =>
  node.type === "link" ? [node.url] : "children" in node ? node.children.flatMap(linksIn) : [];

/**
 * Leaves only links to the given sources. A point whose every link is made up goes with them,
 * as do pictures and HTML, which can hold an address too, and a heading with nothing left under it.
 */
export function withCheckedLinks(markdown: string, sources: ReadonlySet<string>): string {
  function checked(node: RootContent): RootContent[] {
    if (node.type === "image" || node.type === "html") return [];
    if (!("children" in node)) return [node];
    const links = linksIn(node);
    const isMadeUp = links.length > 0 && !links.some((url) => sources.has(url));
    if (isMadeUp && node.type === "listItem") return [];
    const children = node.children.flatMap(checked);
    if (node.type === "link" && !sources.has(node.url))
      return children.filter((child) => !/:\/\/|www\./.test(writeMarkdown(child)));
    return children.length > 0 || node.type === "tableCell" ? [{ ...node, children } as RootContent] : [];
  }
  const blocks = parseMarkdown(markdown).children.flatMap(checked);
  const children = blocks.filter((block, index) => {
    const next = blocks[index + 1];
    return block.type !== "heading" || (next && (next.type !== "heading" || next.depth > block.depth));
  });
  return writeMarkdown({ type: "root", children });
}
