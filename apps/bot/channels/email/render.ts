import type { Nodes, Parent, Table } from "mdast";
import type { Button } from "../../../../core/effects/effect.ts";
import { withLooseAsCode } from "../../../../core/links/loose.ts";
import { parseMarkdown } from "../../../../core/markdown/parse.ts";
import { paragraphs } from "../../../../core/text.ts";

export type Body = { text: string; html: string };

// Many clients drop a style sheet. Colours are left to the client, or are see-through, for its dark mode.
const MONO = "font-family:ui-monospace,Menlo,Consolas,monospace;font-size:90%";
const SHADE = "background:rgba(127,127,127,.13);border-radius:4px";
const BLOCK = "margin:0 0 12px";
const STYLES: Record<string, string> = {
  div: "font-family:system-ui,'Segoe UI',Arial,sans-serif;font-size:15px;line-height:1.5;max-width:720px;overflow-wrap:break-word",
  p: BLOCK,
  h3: "margin:16px 0 8px;font-size:17px",
  ul: `${BLOCK};padding-left:24px`,
  ol: `${BLOCK};padding-left:24px`,
  code: `${MONO};${SHADE};padding:1px 4px`,
  pre: `${BLOCK};${MONO};${SHADE};padding:10px 12px;white-space:pre-wrap`,
  blockquote: `${BLOCK};padding-left:12px;border-left:3px solid #aaa`,
  table: `${BLOCK};border-collapse:collapse`,
  th: `border:1px solid #aaa;padding:4px 10px;${SHADE}`,
  td: "border:1px solid #aaa;padding:4px 10px",
};
const TAGS = {
  root: "div",
  paragraph: "p",
  heading: "h3",
  blockquote: "blockquote",
  emphasis: "em",
  strong: "strong",
  delete: "s",
};

const escaped = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const lines = (text: string) => escaped(text).replaceAll("\n", "<br>\n");
const inside = ({ children }: Parent): string => children.map(write).join("");

const tag = (name: string, inner: string, attributes = "") =>
  `<${name}${attributes}${STYLES[name] ? ` style="${STYLES[name]}"` : ""}>${inner}</${name}>`;

/** From the tree that the rule for links has seen, so that no other parser finds a link or a picture in it. */
function write(node: Nodes): string {
  switch (node.type) {
    case "link":
      return /^https?:/i.test(node.url) ? tag("a", inside(node), ` href="${escaped(node.url)}"`) : inside(node);
    case "image":
      return escaped(node.alt ?? "");
    case "code":
      return tag("pre", escaped(node.value));
    case "inlineCode":
      return tag("code", escaped(node.value));
    case "list":
      return node.ordered ? tag("ol", inside(node), ` start="${node.start ?? 1}"`) : tag("ul", inside(node));
    case "listItem": {
      const box = node.checked == null ? "" : node.checked ? "☑ " : "☐ ";
      const parts = node.children.map((each, at) =>
        each.type === "paragraph" && at === 0 ? inside(each) : write(each),
      );
      return tag("li", box + parts.join(""));
    }
    case "table":
      return writeTable(node);
    case "thematicBreak":
      return "<hr>";
    case "break":
      return "<br>";
    default:
      if ("children" in node) return tag(TAGS[node.type as keyof typeof TAGS], inside(node));
      return "value" in node ? lines(node.value) : "";
  }
}

function writeTable({ children, align }: Table): string {
  const rows = children.map((row, at) =>
    row.children.map((cell, column) => tag(at ? "td" : "th", inside(cell), ` align="${align?.[column] ?? "left"}"`)),
  );
  return tag("table", rows.map((cells) => tag("tr", cells.join(""))).join(""));
}

/** Markdown reads well enough as plain text. A button becomes what to reply. */
export function render(markdown: string, buttons: Button[] = []): Body {
  const choices = buttons.flatMap(({ label, command, words = command }) =>
    words ? `${label}: reply \`${words}\`` : [],
  );
  const text = paragraphs(markdown, choices.join(" · ")).toWellFormed();
  return { text, html: write(withLooseAsCode(parseMarkdown(text))) };
}

/** Words that a person has approved are sent as they stood. */
export const verbatim = (text: string): Body => ({ text, html: tag("div", lines(text)) });
