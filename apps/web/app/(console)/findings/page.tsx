import { Box } from "@mantine/core";
import { Fates, thumbs } from "@/features/findings/fates.tsx";
import { Advice } from "@/features/work/advice.tsx";
import { placeField, ThreadLink } from "@/features/work/places.tsx";
import { Words } from "@/features/work/words.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import {
  DataTable,
  Filters,
  IdLink,
  LinkButton,
  Live,
  More,
  Nothing,
  Page,
  Pager,
  Small,
  StateBadge,
  Time,
} from "@/ui/index.ts";

export default async function Findings({ searchParams }: PageProps) {
  const [heddle, params] = await Promise.all([visit(), searchParams]);
  const { findings, counts, cut, countedDays, next, places } = await heddle.findings.list(params);
  return (
    <Page
      title="Findings"
      description="What reviews found, and what became of it. One that was still open when its pull request closed counts as ignored."
      actions={params.id && <LinkButton href="/findings">All findings</LinkButton>}
    >
      <Live />
      {!params.id && (
        <>
          <Fates counts={counts} days={countedDays} />
          <More cut={cut} which="repositories with the most findings" />
          <Filters
            fields={[
              { name: "fate", label: "Fate", options: ["open", "fixed", "dismissed", "ignored"] },
              { name: "severity", label: "Severity", options: ["high", "medium", "low"] },
              placeField(places, "Repository"),
            ]}
          />
        </>
      )}
      <DataTable
        rows={findings}
        columns={[
          {
            title: "Finding",
            render: (finding) => (
              <>
                <details open={finding.id === params.id}>
                  <Box component="summary" fw={500} style={{ cursor: "pointer" }}>
                    {finding.title}{" "}
                    <Box component="span" hiddenFrom="sm">
                      <StateBadge state={finding.severity} />
                    </Box>
                  </Box>
                  <Box my="xs">
                    <Words of={finding.threadId}>{finding.body}</Words>
                  </Box>
                </details>
                <Small>
                  {finding.thread && <ThreadLink thread={finding.thread} />}
                  {`${finding.path}:${finding.line}`}
                  <IdLink id={finding.reviewId}>the review</IdLink>
                  {finding.settledBy &&
                    (finding.fate === "fixed"
                      ? `fixed in ${finding.settledBy.slice(0, 7)}`
                      : `dismissed by ${finding.settledBy}`)}
                  {thumbs(finding)}
                </Small>
              </>
            ),
          },
          { title: "Severity", fit: true, wide: true, render: ({ severity }) => <StateBadge state={severity} /> },
          { title: "Fate", fit: true, render: ({ fate }) => <StateBadge state={fate} /> },
          { title: "Found", fit: true, wide: true, render: ({ createdAt }) => <Time at={createdAt} /> },
        ]}
        empty={
          <Nothing title="No findings yet">
            <Advice needs={["model", "forge"]}>Mention Heddle on a pull request with the word “review”.</Advice>
          </Nothing>
        }
      />
      <Pager next={next} />
    </Page>
  );
}
