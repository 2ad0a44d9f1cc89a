import type { Token } from "markdown-it";
import type { AlignType, Heading, Nodes, Parent, Root, RootContent } from "mdast";
import { MAX_DEPTH, tokenise } from "./tokenise.ts";

declare module "mdast" {
  interface Data {
    /** What the author put around an `emphasis`, a `strong` or a `delete`. */
    marker?: string;
  }
}

/** One long definition, used over and over, could otherwise make a small text into a huge tree. */
const MAX_ADDRESS_GROWTH = 10;

const attribute = (token: Token, name: string) => token.attrGet(name)?.toString() ?? null;
const target = (token: Token, name: string) => ({
  url: attribute(token, name) ?? "",
  title: attribute(token, "title"),
});
const withoutLastNewline = (token: Token) => token.content.replace(/\n$/, "");
const altOf = (token: Token): string => token.children?.map(altOf).join("") ?? token.content;

function code(token: Token): RootContent {
  const [lang, ...meta] = token.info.trim().split(/\s+/);
  return {
    type: "code",
    lang: lang || null,
    meta: meta.join(" ") || null,
    value: withoutLastNewline(token),
  };
}

const NODES: Record<string, (token: Token) => RootContent> = {
  paragraph_open: () => ({ type: "paragraph", children: [] }),
  heading_open: ({ tag }) => ({
    type: "heading",
    depth: Number(tag[1]) as Heading["depth"],
    children: [],
  }),
  blockquote_open: () => ({ type: "blockquote", children: [] }),
  bullet_list_open: () => ({
    type: "list",
    ordered: false,
    start: null,
    spread: false,
    children: [],
  }),
  ordered_list_open: (token) => {
    return {
      type: "list",
      ordered: true,
      start: Number(attribute(token, "start") ?? 1),
      spread: false,
      children: [],
    };
  },
  list_item_open: () => ({
    type: "listItem",
    checked: null,
    spread: false,
    children: [],
  }),
  table_open: () => ({ type: "table", align: [], children: [] }),
  tr_open: () => ({ type: "tableRow", children: [] }),
  th_open: () => ({ type: "tableCell", children: [] }),
  td_open: () => ({ type: "tableCell", children: [] }),
  em_open: ({ markup }) => ({ type: "emphasis", data: { marker: markup }, children: [] }),
  strong_open: ({ markup }) => ({ type: "strong", data: { marker: markup }, children: [] }),
  s_open: ({ markup }) => ({ type: "delete", data: { marker: markup }, children: [] }),
  link_open: (token) => ({
    type: "link",
    ...target(token, "href"),
    children: [],
  }),
  image: (token) => ({
    type: "image",
    ...target(token, "src"),
    alt: altOf(token),
  }),
  fence: code,
  code_block: code,
  code_inline: ({ content }) => ({ type: "inlineCode", value: content }),
  html_block: (token) => ({ type: "html", value: withoutLastNewline(token) }),
  html_inline: ({ content }) => ({ type: "html", value: content }),
  hr: () => ({ type: "thematicBreak" }),
  hardbreak: () => ({ type: "break" }),
  softbreak: () => ({ type: "text", value: "\n" }),
  text: ({ content }) => ({ type: "text", value: content }),
};

/**
 * GitHub's Markdown as mdast, in linear time whatever the text. Nodes have no positions, a reference is
 * resolved into a `link` or an `image`, a footnote stays text, and a row may have fewer cells than its header.
 */
export function parseMarkdown(text: string): Root {
  const root: Root = { type: "root", children: [] };
  const open: (Nodes & Parent)[] = [];
  let addressRoom = text.length * MAX_ADDRESS_GROWTH;

  for (const token of tokenise(text)) {
    if (token.nesting < 0) {
      markTask(open.pop());
      continue;
    }
    const parent = open.at(-1) ?? root;
    let node = NODES[token.type]?.(token);
    if (node && "url" in node) {
      addressRoom -= node.url.length + (node.title?.length ?? 0);
      if (addressRoom < 0) node = { type: "text", value: altOf(token) };
    }
    if (token.nesting > 0 && open.length > 2 * MAX_DEPTH) node = undefined;
    if (node) append(parent, node);
    if (token.nesting > 0) open.push(node && "children" in node ? node : parent);
    informAncestors(token, open);
  }
  return root;
}

function append({ children }: Parent, node: RootContent): void {
  const last = children.at(-1);
  if (node.type === "text" && last?.type === "text") last.value += node.value;
  else if (node.type !== "text" || node.value) children.push(node);
}

/** The tokens tell a table's alignment on its cells, and a list's looseness on its paragraphs. */
function informAncestors(token: Token, open: Nodes[]): void {
  const [grandparent, parent] = [open.at(-3), open.at(-2)];
  if (token.type === "th_open" && grandparent?.type === "table") {
    grandparent.align?.push((attribute(token, "style")?.split(":")[1] ?? null) as AlignType);
  }
  if (token.type === "paragraph_open" && !token.hidden && grandparent?.type === "list" && parent?.type === "listItem") {
    grandparent.spread = true;
    parent.spread = true;
  }
}

function markTask(item: Nodes | undefined): void {
  if (item?.type !== "listItem" || item.children[0]?.type !== "paragraph") return;
  const words = item.children[0].children;
  if (words[0]?.type !== "text" || !/^\[[ xX]\] /.test(words[0].value)) return;
  item.checked = words[0].value[1] !== " ";
  words[0].value = words[0].value.slice("[x] ".length);
  if (!words[0].value) words.shift();
}
