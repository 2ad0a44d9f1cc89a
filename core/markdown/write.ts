import type { Code, Image, Link, List, ListItem, Nodes, Parent, Table, TableRow } from "mdast";
import { fenceFor } from "../text.ts";

// mdast's own writer searches for emphasis markers that will parse, which is very slow on a long paragraph.
// This one reuses the markers that the author wrote.

const MARKUP = /[\\`*~[\]]|<(?! )|&(?=#?\w{1,32};)|!$|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
const BLOCK_START = /^[ \t]*(\d{1,9}(?=[.)](?:\s|$))|(?=[-+=>#:|]))/gm;
const RULES = { left: ":-", right: "-:", center: ":-:", none: "-" };

/** A tree from `parseMarkdown`, or a slice of one, as Markdown again. */
export function writeMarkdown(node: Nodes): string {
  switch (node.type) {
    case "root":
      return inside(node, "\n\n");
    case "paragraph":
      return inside(node).replace(BLOCK_START, "$1\\");
    case "heading":
      return `${"#".repeat(node.depth)} ${inside(node).replace(/\n/g, " ").replace(/#$/, "\\#")}`;
    case "blockquote":
      return `> ${inside(node, "\n\n").replace(/\n/g, "\n> ")}`;
    case "list":
      return node.children.map((item, index) => writeItem(node, item, index)).join(node.spread ? "\n\n" : "\n");
    case "table":
      return writeTable(node);
    case "code":
      return writeCode(node);
    case "thematicBreak":
      return "***";
    case "emphasis":
    case "strong":
    case "delete":
      return `${node.data?.marker}${inside(node)}${node.data?.marker}`;
    case "inlineCode": {
      const [fence, gap] = [fenceFor(node.value, 1), /^[` ]|[` ]$/.test(node.value) ? " " : ""];
      return fence + gap + node.value + gap + fence;
    }
    case "link":
      return isBare(node) ? `<${node.url}>` : `[${inside(node)}]${writeTarget(node)}`;
    case "image":
      return `![${escaped(node.alt ?? "")}]${writeTarget(node)}`;
    case "break":
      return "\\\n";
    case "text":
      return escaped(node.value);
    case "html":
      return node.value;
    default:
      throw new TypeError(`parseMarkdown makes no ${node.type}.`);
  }
}

const escaped = (text: string) => text.replace(MARKUP, "\\$&");
const inside = ({ children }: Parent, glue = "") => children.map(writeMarkdown).join(glue);

function writeItem({ ordered, start }: List, { checked, spread, children }: ListItem, index: number): string {
  const marker = ordered ? `${(start ?? 1) + index}. ` : "- ";
  const box = checked == null || children[0]?.type !== "paragraph" ? "" : `[${checked ? "x" : " "}] `;
  const isTight = !spread && children.length === 2 && children[0]?.type === "paragraph" && children[1]?.type === "list";
  const body = children.map(writeMarkdown).join(isTight ? "\n" : "\n\n");
  return marker + box + body.replace(/\n(?=[^\n])/g, `\n${" ".repeat(marker.length)}`);
}

function writeTable({ align, children }: Table): string {
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  const row = (each: TableRow) => line(each.children.map((cell) => inside(cell).replace(/\|/g, "\\|")));
  const rule = line(children[0]?.children.map((_, column) => RULES[align?.[column] ?? "none"]) ?? []);
  return children.map(row).toSpliced(1, 0, rule).join("\n");
}

function writeCode({ lang, meta, value }: Code): string {
  const fence = fenceFor(value, 3);
  return `${fence}${[lang, meta].filter(Boolean).join(" ").replace(/`/g, "'")}\n${value}\n${fence}`;
}

function isBare({ url, title, children: [label, ...rest] }: Link): boolean {
  return label?.type === "text" && label.value === url && rest.length === 0 && !title && /^https?:[^\s<>]+$/.test(url);
}

function writeTarget({ url, title }: Link | Image): string {
  const safe = url.replace(/[\\()<>]/g, "\\$&");
  const address = url.includes(" ") ? `<${safe}>` : safe;
  return title ? `(${address} "${title.replace(/[\\"]/g, "\\$&")}")` : `(${address})`;
}
