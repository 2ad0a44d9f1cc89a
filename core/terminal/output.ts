import type { Json } from "./options.ts";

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
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return cells.map((row) => line(row).trimEnd()).join("\n");
}

export const indented = (text: string, by = "    "): string => text.replace(/^(?=.)/gm, by);
