import { paragraphs } from "../../../../core/text.ts";
import type { Message, Piece } from "./payloads.ts";

/** Cells that are pasted from a spreadsheet become a table, which is no part of the message's `text`. */
export function tablesIn({ blocks, attachments }: Message): string {
  const pasted = attachments.filter(({ is_msg_unfurl }) => !is_msg_unfurl).flatMap((each) => each.blocks);
  return paragraphs(...[...blocks, ...pasted].map(({ rows }) => toMarkdown(rows)));
}

function toMarkdown(rows: (Piece | undefined)[][]): string {
  const [header, ...body] = rows.map((row) =>
    row.map((cell) => textOf(cell).replace(/\s+/g, " ").replaceAll("|", "\\|")),
  );
  return header ? [header, header.map(() => "---"), ...body].map((row) => `| ${row.join(" | ")} |`).join("\n") : "";
}

function textOf(cell?: Piece): string {
  if (typeof cell?.text === "string") return cell.text;
  return cell?.url ?? (cell?.user_id ? `@${cell.user_id}` : (cell?.elements.map(textOf).join("") ?? ""));
}
