import type { Code, Image, Link, List, Nodes, Parent, Table } from "mdast";
import { columnsOf } from "../../../../core/markdown/columns.ts";

export type Style = {
  isHtml: boolean;
  /** Names are written so as to notify nobody. */
  isHushed: boolean;
  /** The tags that are open, none of which is opened again: Telegram nests no quotes, links or code. */
  within: string[];
  indent: string;
};

/** What fits across a phone in a fixed-width font. */
const MAX_GRID_COLUMNS = 36;
const WORD_JOINER = "\u2060";
const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
/** Telegram drops a link to a bare host name. Another scheme could forge a mention: `tg://user?id=1`. */
const LINKABLE = /^https?:\/\/[^\s/.]+\.\S+$/i;

export const PLAIN: Style = { isHtml: false, isHushed: false, within: [], indent: "" };

export const verbatim = (text: string, { isHtml }: Style) =>
  isHtml ? text.replace(/[&<>"]/g, (sign) => ESCAPES[sign] ?? sign) : text;

const prose = (text: string, style: Style) =>
  verbatim(style.isHushed ? text.replace(/(?<!\w)@/g, `@${WORD_JOINER}`) : text, style);

/** Telegram looks for no names in code. */
const code = (text: string, style: Style) =>
  style.within.includes("code") || style.within.includes("pre") ? verbatim(text, style) : prose(text, style);

function tagged(tag: string, style: Style, write: (inner: Style) => string, attributes = ""): string {
  if (!style.isHtml || style.within.includes(tag)) return write(style);
  const inner = write({ ...style, within: [...style.within, tag] });
  return inner && `<${tag}${attributes}>${inner}</${tag}>`;
}

const inside = ({ children }: Parent, style: Style, glue = "") =>
  children
    .map((child) => write(child, style))
    .filter(Boolean)
    .join(glue);

/** A tree from `parseMarkdown` in Telegram's HTML, or as plain text that says the same. */
export function write(node: Nodes, style: Style): string {
  switch (node.type) {
    case "root":
      return inside(node, style, "\n\n");
    case "heading":
    case "strong":
      return tagged("b", style, (inner) => inside(node, inner));
    case "emphasis":
      return tagged("i", style, (inner) => inside(node, inner));
    case "delete":
      return tagged("s", style, (inner) => inside(node, inner));
    case "blockquote":
      return tagged("blockquote", style, (inner) => inside(node, inner, "\n\n"));
    case "list":
      return writeList(node, style);
    case "table":
      return writeGrid(node, style) ?? writeRecords(node, style);
    case "code":
      return writeCode(node, style);
    case "inlineCode":
      return style.within.includes("a")
        ? prose(node.value, style)
        : tagged("code", style, (inner) => code(node.value, inner));
    case "link":
    case "image":
      return writeLink(node, style);
    case "thematicBreak":
      return "———";
    case "break":
      return "\n";
    case "html":
      // Most often it is no HTML at all, but the likes of `List<T>`.
      return /^<br ?\/?>$/i.test(node.value) ? "\n" : prose(node.value, style);
    case "text":
      return prose(node.value, style);
    default:
      return "children" in node ? inside(node, style) : "";
  }
}

function writeCode({ lang, value }: Pick<Code, "lang" | "value">, style: Style): string {
  const language = lang?.match(/^[\w+#-]{1,32}$/)?.[0];
  const body = (inner: Style) => code(value, inner);
  return tagged(
    "pre",
    style,
    language ? (inner) => tagged("code", inner, body, ` class="language-${language}"`) : body,
  );
}

function writeLink(node: Link | Image, style: Style): string {
  const label = (inner: Style) => (node.type === "link" ? inside(node, inner) : prose(node.alt ?? "", inner));
  const words = label(PLAIN).trim();
  const isLinkable = LINKABLE.test(node.url);
  const address = isLinkable ? verbatim(node.url, style) : prose(node.url, style);
  if (!words || words === node.url) return address;
  if (!node.url || node.url === `mailto:${words}`) return label(style);
  if (!style.isHtml || !isLinkable || style.within.includes("a")) return `${label(style)} (${address})`;
  return tagged("a", style, label, ` href="${address}"`);
}

function writeList({ ordered, start, spread, children }: List, style: Style): string {
  const deeper = { ...style, indent: `${style.indent}    ` };
  const items = children.map((item, index) => {
    const number = ordered ? `${(start ?? 1) + index}.` : "";
    const box = item.checked == null ? "" : item.checked ? "☑" : "☐";
    const marker = `${number} ${box}`.trim() || (style.indent ? "◦" : "•");
    return `${style.indent}${marker}${item.children[0]?.type === "list" ? "\n" : " "}${inside(item, deeper, "\n")}`;
  });
  return items.join(spread ? "\n\n" : "\n");
}

/** Columns line up only where the table is narrow and its letters are of one width. */
function writeGrid({ align, children }: Table, style: Style): string | undefined {
  const rows = children.map((row) => row.children.map((cell) => inside(cell, PLAIN)));
  const { widths, line } = columnsOf(rows, align);
  const rule = widths.map((width) => "-".repeat(width));
  if (rule.join("  ").length > MAX_GRID_COLUMNS || /[^ -\u052f]/.test(rows.flat().join(""))) return undefined;
  const lines = rows.toSpliced(1, 0, rule).map((row) => line(row));
  return writeCode({ value: lines.join("\n") }, style);
}

/** Each row is a few lines of "Header: cell". */
function writeRecords({ children: [header, ...rows] }: Table, style: Style): string {
  const labels = header?.children.map((cell) => tagged("b", style, (inner) => inside(cell, inner))) ?? [];
  const records = rows.map((row) =>
    labels
      .map((label, column) => [label, row.children[column] && write(row.children[column], style)])
      .map(([label, value = ""]) => (label ? `${label}: ${value}`.trimEnd() : value))
      .join("\n"),
  );
  return records.join("\n\n") || labels.join("\n");
}
