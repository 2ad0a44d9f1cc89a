import type { Image, Link, List, Nodes, Parent, Table } from "mdast";
import { onlyLinking } from "../../../../core/links/loose.ts";
import { columnsOf } from "../../../../core/markdown/columns.ts";

const WORD_JOINER = "\u2060";
/** What fits across a narrow window in a fixed-width font. */
const MAX_GRID_COLUMNS = 56;
const MARKUP = /[\\`*_~|[<]/g;
const LINE_START = /^([ \t]*)(?:(\d+)(?=\. )|(?=>|#{1,3} |-#? ))/gm;
const MARKERS = { strong: "**", emphasis: "*", delete: "~~" };
const NO_LINKS = new Set<string>();

/** Nothing in it is a mention, a time or any other markup. `allowed_mentions` is what keeps it from pinging. */
export const escaped = (text: string): string =>
  text.replace(MARKUP, "\\$&").replace(/@(?=everyone|here)/g, `@${WORD_JOINER}`);

/** Discord has no longer fence for code that holds one. */
const unfenced = (code: string, run: RegExp) => code.replace(run, (ticks) => ticks.split("").join(WORD_JOINER));

const plain = (node: Nodes): string =>
  "value" in node
    ? node.value
    : "children" in node
      ? node.children.map(plain).join("")
      : "alt" in node
        ? (node.alt ?? "")
        : " ";

const hasLink = (node: Nodes): boolean => "url" in node || ("children" in node && node.children.some(hasLink));

function inside({ children }: Parent, glue = ""): string {
  const pieces = children.map(write).filter(Boolean);
  // Two spans of code must not run together.
  return pieces
    .map((piece, at) => (!glue && piece[0] === "`" && pieces[at - 1]?.endsWith("`") ? WORD_JOINER + piece : piece))
    .join(glue);
}

/** A tree from `parseMarkdown` in Discord's own Markdown, which has no tables, rules, pictures or boxes. */
export function write(node: Nodes): string {
  switch (node.type) {
    case "root":
      return inside(node, "\n\n");
    case "paragraph":
      return inside(node).replace(LINE_START, "$1$2\\");
    case "heading":
      return `${"#".repeat(Math.min(node.depth + 1, 3))} ${inside(node).replaceAll("\n", " ")}`;
    case "strong":
    case "emphasis":
    case "delete":
      return MARKERS[node.type] + inside(node) + MARKERS[node.type];
    case "blockquote":
      // Quotations do not nest.
      return inside(node, "\n\n").replace(/^(?:> )?/gm, "> ");
    case "list":
      return writeList(node);
    case "table":
      return writeGrid(node) ?? writeRecords(node);
    case "code":
      return fenced(node.value, node.lang?.match(/^[\w+#-]{1,32}$/)?.[0]);
    case "inlineCode":
      return node.value.includes("`")
        ? `\`\` ${unfenced(node.value, /`{2,}/g)} \`\``
        : node.value && `\`${node.value}\``;
    case "link":
    case "image":
      return writeLink(node);
    case "thematicBreak":
      return "———";
    case "break":
      return "\n";
    case "html":
      // Most often it is no HTML at all, but the likes of `List<T>`.
      return /^<br ?\/?>$/i.test(node.value) ? "\n" : escaped(node.value);
    default:
      return "children" in node ? inside(node) : escaped(plain(node));
  }
}

const fenced = (code: string, language = "") => `\`\`\`${language}\n${unfenced(code, /`{3,}/g)}\n\`\`\``;

/** In angle brackets, an address ends where it should. Discord hides none behind a label that looks like another. */
function writeLink(node: Link | Image): string {
  const words = plain(node).trim();
  const label = escaped(onlyLinking(words, NO_LINKS)).replace(/]/g, "\\]").replaceAll("\n", " ");
  if (!/^https?:\/\/[^\s<>]+$/i.test(node.url)) {
    const isSaid = !node.url || node.url.endsWith(words);
    return isSaid ? label : `${label} (${escaped(onlyLinking(node.url, NO_LINKS))})`;
  }
  if (!words || node.url.replace(/\/$/, "").endsWith(`//${words.replace(/^https?:\/\/|\/$/g, "")}`))
    return `<${node.url}>`;
  return `[${label}](<${node.url}>)`;
}

function writeList({ ordered, start, children }: List): string {
  const items = children.map(({ checked, children: blocks }, index) => {
    const marker = ordered ? `${(start ?? 1) + index}. ` : "- ";
    const box = checked == null ? "" : checked ? "☑ " : "☐ ";
    // Indenting code would change it.
    const indented = (text: string) =>
      text.replace(/```[^]*?```|\n(?!```)/g, (found) => (found === "\n" ? `\n${" ".repeat(marker.length)}` : found));
    return marker + box + indented(blocks.map(write).join("\n"));
  });
  return items.join("\n");
}

function writeGrid(table: Table): string | undefined {
  const [header = [], ...rows] = table.children.map((row) => row.children.map(plain));
  const { widths, line } = columnsOf([header, ...rows], table.align);
  const rule = widths.map((width) => "-".repeat(width));
  if (hasLink(table) || line(rule).length > MAX_GRID_COLUMNS) return;
  return fenced([header, rule, ...rows].map((row) => line(row)).join("\n"));
}

/** Each row is one item of a list. */
function writeRecords({ children: [header, ...rows] }: Table): string {
  const labels = header?.children.map((cell) => escaped(onlyLinking(plain(cell), NO_LINKS))) ?? [];
  const record = (cells: Nodes[]) =>
    cells.map((cell, column) => (labels[column] ? `**${labels[column]}:** ${write(cell)}` : write(cell))).join(" · ");
  return rows.map(({ children }) => `- ${record(children)}`).join("\n") || labels.join(" · ");
}
