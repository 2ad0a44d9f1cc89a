import { SimpleGrid, Text } from "@mantine/core";
import { Words } from "@/features/work/words.tsx";
import type { Data, PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { spentDollars, tokens } from "@/ui/figures.ts";
import { Caption, Empty, Page, Pager, Section } from "@/ui/index.ts";

const period = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

function Figures({ load, failures, spend }: Data<"bulletins.list">["bulletins"][number]["figures"]) {
  const figures = {
    Events: load.events,
    Sessions: load.sessions,
    Replies: load.replies,
    "Failed Sessions and Effects": failures.sessions + failures.effects,
    Tokens: tokens(spend.tokens),
    Spent: spentDollars(spend),
  };
  return (
    <SimpleGrid cols={{ base: 3, sm: 6 }} spacing="xs">
      {Object.entries(figures).map(([label, figure]) => (
        <div key={label}>
          <Text fz="xl" fw={600}>
            {figure.toLocaleString("en")}
          </Text>
          <Caption>{label}</Caption>
        </div>
      ))}
    </SimpleGrid>
  );
}

export default async function Bulletins({ searchParams }: PageProps) {
  const { bulletins, next } = await (await visit()).bulletins.list({ ...(await searchParams), limit: "14" });
  return (
    <Page
      title="Bulletins"
      description="The operators' digest: load, failures, spend and what waits. Heddle's own notices to admins are not counted."
    >
      {bulletins.map(({ id, from, to, figures, text }, index) => (
        <Section key={id} title={`${period.formatRange(from, to)} UTC`}>
          <Figures {...figures} />
          <details open={index === 0}>
            <Text component="summary" c="dimmed" mb={4}>
              In full
            </Text>
            <Words>{text}</Words>
          </details>
        </Section>
      ))}
      {bulletins.length === 0 && (
        <Empty title="There is no Bulletin yet">
          Heddle writes one after each day with any work in it, and sends it to those admins who have a DM with it.
        </Empty>
      )}
      <Pager next={next} />
    </Page>
  );
}
