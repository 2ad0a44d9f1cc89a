import { Paper, Table, TableTbody, TableTd, TableTh, TableThead, TableTr, VisuallyHidden } from "@mantine/core";
import type { ReactNode } from "react";

type Column<Row> = {
  /** Empty for a column of buttons. */
  title: string;
  render(row: Row): ReactNode;
  /** Takes only the room that it needs, on one line. */
  fit?: boolean;
  /** Fits, and stands to the right. */
  figure?: boolean;
  /** Left out on a phone. */
  wide?: boolean;
};

type Props<Row> = {
  rows: Row[];
  columns: Column<Row>[];
  /** For rows that have neither an id nor a name of their own. */
  rowKey?: (row: Row) => string | number;
  empty?: ReactNode;
};

const FIT = { width: "1%", whiteSpace: "nowrap" } as const;
const FLOW = { minWidth: "7rem", overflowWrap: "anywhere" } as const;

const keyOf = ({ id, name }: { id?: string; name?: string }) => id ?? name;

export function DataTable<Row extends object>({ rows, columns, rowKey, empty }: Props<Row>) {
  if (rows.length === 0) return empty;
  const look = ({ fit, figure, wide }: Column<Row>) =>
    ({
      ta: figure ? "right" : undefined,
      visibleFrom: wide ? "sm" : undefined,
      style: fit || figure ? FIT : FLOW,
    }) as const;
  return (
    <Paper withBorder tabIndex={0} pos="relative" style={{ overflowX: "auto" }}>
      <Table highlightOnHover horizontalSpacing="sm">
        <TableThead>
          <TableTr>
            {columns.map((column) => (
              <TableTh key={column.title} c="dimmed" fz="xs" fw={600} {...look(column)}>
                {column.title || <VisuallyHidden>Actions</VisuallyHidden>}
              </TableTh>
            ))}
          </TableTr>
        </TableThead>
        <TableTbody>
          {rows.map((row) => (
            <TableTr key={rowKey ? rowKey(row) : keyOf(row)}>
              {columns.map((column) => (
                <TableTd key={column.title} {...look(column)}>
                  {column.render(row)}
                </TableTd>
              ))}
            </TableTr>
          ))}
        </TableTbody>
      </Table>
    </Paper>
  );
}
