import { styleText } from "node:util";
import { columnsOf } from "../markdown/columns.ts";
import type { Json } from "./command.ts";

/** What could move the cursor, restyle the terminal or reorder a line. */
const CONTROLS = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (control: string) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Others' text as a terminal may be given it. JSON stays the same JSON. */
export const harmless = (text: string): string => text.replaceAll("\r\n", "\n").replace(CONTROLS, escaped);

export const print = (text: string): void => console.log(harmless(text));

/** For what people save and edit: exact in a file or a pipe. */
export function printSource(source: string): void {
  process.stdout.write(process.stdout.isTTY ? harmless(source) : source);
}

export const report = ({ json }: Json, value: unknown, text: string): void =>
  print(json ? JSON.stringify(value, null, 2) : text);

/** The first row is the header. */
export function table(rows: (string | number | null | undefined)[][]): string {
  const cells = rows.map((row) => row.map((cell) => harmless(String(cell ?? "").replace(/\s+/g, " "))));
  const { line } = columnsOf(cells);
  return cells.map((row) => line(row)).join("\n");
}

export const indented = (text: string, by = "    "): string => text.replace(/^(?=.)/gm, by);

/** Line by line, so that a line can be indented or quoted. */
export const styled = (style: Parameters<typeof styleText>[0], text: string): string =>
  process.stdout.isTTY && process.stdout.hasColors() ? text.replace(/^.+$/gm, (line) => styleText(style, line)) : text;
