import type { List, Nodes, Root, Table } from "mdast";
import { columnsOf } from "../../../../core/markdown/columns.ts";

// Slack's older markup has no escapes, so `2 * 3 * 4` cannot be written in it. In rich text, text is only ever text.

const MAX_INDENT = 8;
const MAX_URL_LENGTH = 2000;
/** A wider table wraps, and then padding only makes it harder to read. */
const MAX_TABLE_WIDTH = 120;
const STYLES = { strong: "bold", emphasis: "italic", delete: "strike" } as const;

type Style = Partial<Record<"bold" | "italic" | "strike" | "code", true>>;
type Inline = { type: "text" | "link"; text: string; url?: string; style?: Style };
type Run = { type: "rich_text_section" | "rich_text_quote" | "rich_text_preformatted"; elements: Inline[]; border?: 1 };
type Items = {
  type: "rich_text_list";
  style: "bullet" | "ordered";
  indent: number;
  offset?: number;
  border?: 1;
  elements: Run[];
};
export type Element = Run | Items;

/** What encloses a block. Rich text is flat, so nesting shows only as an indent and a border. */
type Nesting = { indent: number; border?: 1 };

/** Cut after each `<` that could open a mention, so that no field holds one whole. */
export function literal(value: string, style?: Style): Inline[] {
  return value.split(/(?<=<)(?=[!@#])/).flatMap((text) => (text ? { type: "text", text, style } : []));
}

export function toRichText(tree: Root): Element[] {
  const elements: Element[] = [];
  for (const next of blocks(tree, { indent: 0 })) {
    const last = elements.at(-1);
    if (next.elements.length === 0) continue;
    if (last?.type === "rich_text_list" && next.type === last.type && continues(last, next))
      last.elements.push(...next.elements);
    else if (isProse(last) && next.type === last.type) last.elements.push(...literal("\n\n"), ...next.elements);
    else elements.push(next);
  }
  return elements;
}

const isProse = (element?: Element): element is Run =>
  element?.type === "rich_text_section" || element?.type === "rich_text_quote";

const continues = (last: Items, { style, indent, border, offset }: Items) =>
  last.style === style &&
  last.indent === indent &&
  last.border === border &&
  (offset === undefined || offset === (last.offset ?? 0) + last.elements.length);

function blocks(node: Nodes, nesting: Nesting): Element[] {
  const { border } = nesting;
  const prose = (elements: Inline[]): Run[] => [{ type: border ? "rich_text_quote" : "rich_text_section", elements }];
  const fixed = (text: string): Run[] => [{ type: "rich_text_preformatted", border, elements: literal(text) }];
  switch (node.type) {
    case "root":
      return node.children.flatMap((child) => blocks(child, nesting));
    case "blockquote":
      return node.children.flatMap((child) => blocks(child, { ...nesting, border: 1 }));
    case "list":
      return items(node, nesting);
    case "code":
      return fixed(node.value);
    case "table":
      return fixed(drawTable(node));
    case "thematicBreak":
      return prose(literal("———"));
    default:
      return prose(inlines(node, node.type === "heading" ? { bold: true } : undefined));
  }
}

function items({ ordered, start, children }: List, { indent, border }: Nesting): Element[] {
  return children.flatMap(({ checked, children: inside }, index): Element[] => {
    const lead = inside[0]?.type === "paragraph" ? inside[0] : undefined;
    const words = [...literal(checked == null ? "" : checked ? "☑ " : "☐ "), ...(lead ? inlines(lead) : [])];
    const item: Items = {
      type: "rich_text_list",
      style: ordered ? "ordered" : "bullet",
      indent,
      border,
      offset: ordered ? Math.max((start ?? 1) - 1, 0) + index : undefined,
      elements: [{ type: "rich_text_section", elements: words.length > 0 ? words : literal(" ") }],
    };
    const deeper = { indent: Math.min(indent + 1, MAX_INDENT), border };
    return [item, ...inside.slice(lead ? 1 : 0).flatMap((child) => blocks(child, deeper))];
  });
}

function inlines(node: Nodes, style?: Style): Inline[] {
  const inside = (inner?: Style) => ("children" in node ? node.children.flatMap((child) => inlines(child, inner)) : []);
  switch (node.type) {
    case "strong":
    case "emphasis":
    case "delete":
      return inside({ ...style, [STYLES[node.type]]: true });
    case "inlineCode":
      return literal(node.value, { ...style, code: true });
    case "break":
      return literal("\n");
    case "link":
      return link(inside(style), node.url, style);
    case "image":
      return link(literal(node.alt ?? "", style), node.url, style);
    default:
      return "value" in node ? literal(node.value, style) : inside(style);
  }
}

/** Slack refuses a whole message over one address that it cannot open, so such an address is shown as text. */
function link(label: Inline[], address: string, style?: Style): Inline[] {
  const words = label.length > 0 ? label : literal(address, style);
  const url = /^(?:https?:\/\/|mailto:)/i.test(address) && URL.canParse(address) ? new URL(address).href : undefined;
  if (url && url.length <= MAX_URL_LENGTH) return words.map((word) => ({ ...word, type: "link", url }));
  return !address || textOf(words) === address ? words : [...words, ...literal(` (${address})`, style)];
}

const textOf = (words: Inline[]) => words.map(({ text }) => text).join("");

function spelledOut(words: Inline[]): string {
  const isSaid = (text: string, url: string) =>
    url.replace(/\/$/, "").endsWith(text.replace(/\/$/, "")) && /^\w+:|@/.test(text);
  const spell = ({ text, url }: Inline, index: number) =>
    url && url !== words[index + 1]?.url && !isSaid(text, url) ? `${text} (${url})` : text;
  return words.map(spell).join("");
}

function drawTable({ children, align }: Table): string {
  const rows = children.map((row) => row.children.map((cell) => spelledOut(inlines(cell))));
  const { widths, line } = columnsOf(rows, align);
  const rule = widths.map((width) => "-".repeat(width));
  if (rule.join(" | ").length + 3 > MAX_TABLE_WIDTH) return rows.map((row) => row.join(" | ")).join("\n");
  const ruled = rows.toSpliced(1, 0, rule);
  return ruled.map((row) => line(row, " | ")).join("\n");
}

/** For notifications, search and screen readers. */
export function toPlainText(elements: Element[]): string {
  const linesOf = (element: Element): string[] => {
    if (element.type !== "rich_text_list") return [spelledOut(element.elements)];
    const { indent, offset } = element;
    const marker = (index: number) => "  ".repeat(indent) + (offset === undefined ? "•" : `${offset + index + 1}.`);
    return element.elements.map((item, index) => `${marker(index)} ${spelledOut(item.elements)}`);
  };
  return elements.flatMap(linesOf).join("\n");
}
