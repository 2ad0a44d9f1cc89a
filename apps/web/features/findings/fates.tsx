import { ProgressRoot, ProgressSection } from "@mantine/core";
import type { Data } from "@/server/types.ts";
import { DataTable } from "@/ui/index.ts";

type Counts = Data<"findings.list">["counts"][number];

const FATES = [
  { fate: "fixed", title: "Fixed", color: "green.7" },
  { fate: "open", title: "Open", color: "blue.6" },
  { fate: "dismissed", title: "Dismissed", color: "gray.6" },
  { fate: "ignored", title: "Ignored", color: "gray.4" },
] as const;

export const thumbs = ({ thumbsUp, thumbsDown }: Pick<Counts, "thumbsUp" | "thumbsDown">): string =>
  thumbsUp + thumbsDown > 0 ? `${thumbsUp} up, ${thumbsDown} down` : "";

export function Fates({ counts, days }: { counts: Counts[]; days: number }) {
  return (
    <DataTable
      rows={counts}
      rowKey={({ repository }) => repository}
      columns={[
        { title: `In the last ${days} days`, render: ({ repository }) => repository },
        {
          title: "Fates",
          wide: true,
          render: (row) => (
            <ProgressRoot w={{ sm: 120, lg: 240 }} aria-hidden>
              {FATES.map(({ fate, color }) => (
                <ProgressSection key={fate} value={(100 * row[fate]) / row.findings} color={color} withAria={false} />
              ))}
            </ProgressRoot>
          ),
        },
        ...FATES.map(({ fate, title }, index) => ({
          title,
          figure: true,
          wide: index > 1,
          render: (row: Counts) => row[fate].toLocaleString("en"),
        })),
        { title: "Thumbs", fit: true, wide: true, render: (row) => thumbs(row) || "None" },
      ]}
    />
  );
}
