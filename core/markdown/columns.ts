import type { Table } from "mdast";

/** Lines a table's cells up. The first row says how many columns there are. */
export function columnsOf(rows: string[][], align?: Table["align"], widthOf = (cell: string) => cell.length) {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[column] ?? "")), 0),
  );
  function pad(cell: string, column: number): string {
    const room = " ".repeat(Math.max((widths[column] ?? 0) - widthOf(cell), 0));
    return align?.[column] === "right" ? room + cell : cell + room;
  }
  return { widths, line: (row: string[], gap = "  ") => row.map(pad).join(gap).trimEnd() };
}
