import type { List, Nodes, Parent, Table } from "mdast";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { columnsOf } from "../../../../core/markdown/columns.ts";
import { parseMarkdown } from "../../../../core/markdown/parse.ts";
import { harmless, indented, styled } from "../../../../core/terminal/output.ts";

const MIN_WIDTH = 20;

/** Markdown for a terminal. Text is made harmless after parsing, since `&#x202e;` is a control character too. */
export const renderMarkdown = (text: string, width: number): string => write(parseMarkdown(text), width);

const inside = ({ children }: Parent, width: number, glue = "") =>
  children.map((child) => write(child, width)).join(glue);

/** A long word, such as a link, stays whole so that it can be opened. */
const wrapped = (text: string, width: number) => wrapAnsi(text, Math.max(width, MIN_WIDTH));

function write(node: Nodes, width: number): string {
  switch (node.type) {
    case "root":
      return inside(node, width, "\n\n");
    case "paragraph":
      return wrapped(inside(node, width), width);
    case "heading":
      return wrapped(styled("bold", inside(node, width)), width);
    case "strong":
      return styled("bold", inside(node, width));
    case "emphasis":
      return styled("italic", inside(node, width));
    case "delete":
      return styled("strikethrough", `~${inside(node, width)}~`);
    case "inlineCode":
      return styled("cyan", harmless(node.value));
    case "code":
      return indented(styled("cyan", harmless(node.value)), "  ");
    case "blockquote":
      return inside(node, width - 2, "\n\n").replace(/^/gm, styled("gray", "│ "));
    case "list":
      return writeList(node, width);
    case "table":
      return writeTable(node, width);
    case "link":
    case "image": {
      const [label, url] = [node.type === "link" ? inside(node, width) : harmless(node.alt ?? ""), harmless(node.url)];
      return !label || label === url ? url : `${label} ${styled("gray", `(${url})`)}`;
    }
    case "thematicBreak":
      return styled("gray", "─".repeat(MIN_WIDTH));
    case "break":
      return "\n";
    default:
      return "children" in node ? inside(node, width) : "value" in node ? harmless(node.value) : "";
  }
}

function writeList({ ordered, start, spread, children }: List, width: number): string {
  const items = children.map((item, index) => {
    const box = item.checked == null ? "" : item.checked ? "[x] " : "[ ] ";
    const marker = `${ordered ? `${(start ?? 1) + index}.` : "•"} ${box}`;
    return marker + indented(inside(item, width - marker.length, "\n"), " ".repeat(marker.length)).slice(marker.length);
  });
  return items.join(spread ? "\n\n" : "\n");
}

/** One that is too wide becomes a few lines of "Header: cell" for each row. */
function writeTable({ children, align }: Table, width: number): string {
  const [names = [], ...rows] = children.map((row) => row.children.map((cell) => inside(cell, width)));
  const header = names.map((name) => styled("bold", name));
  const { widths, line } = columnsOf([names, ...rows], align, stringWidth);
  const rule = widths.map((each) => styled("gray", "─".repeat(each)));
  if (rows.length > 0 && stringWidth(rule.join("  ")) > width) {
    const record = (row: string[]) => header.map((name, column) => `${name}: ${row[column] ?? ""}`).join("\n");
    return wrapped(rows.map(record).join("\n\n"), width);
  }
  return [header, rule, ...rows].map((row) => line(row)).join("\n");
}
