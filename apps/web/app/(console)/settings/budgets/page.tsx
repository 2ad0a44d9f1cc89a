import { Alert, Group, SimpleGrid, Text } from "@mantine/core";
import { CeilingDialog, PriceDialog } from "@/features/settings/budget-dialogs.tsx";
import { Meters, showCeiling } from "@/features/settings/meter.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { DataTable, Live, More, Page, Section } from "@/ui/index.ts";

export default async function Budgets({ searchParams }: PageProps) {
  const budgets = await (await visit()).budgets.get(await searchParams);
  const { version, ceilings, prices, unpriced, needsPrices, total, muse, strangers, places, people } = budgets;
  const edit = (kind: keyof typeof ceilings, name: string) => <CeilingDialog {...{ version, ceilings, kind, name }} />;
  const limits = ({ day, month }: typeof ceilings.place) =>
    `A day: ${showCeiling(day)}. A month: ${showCeiling(month)}.`;
  const spenders = (rows: typeof places) =>
    rows.length > 0 ? (
      rows.map((row) => <Meters key={row.id} {...row} />)
    ) : (
      <Text c="dimmed">Those that spend most will show here.</Text>
    );
  return (
    <Page
      title="Budgets"
      description="Spend against its ceilings, calls in flight included. Days and months are UTC's, and admins get an Alert at 80%."
    >
      <Live />
      {unpriced.length > 0 && (
        <Alert color={needsPrices ? "red" : "gray"} title="Models with no price">
          {needsPrices
            ? "Their calls are refused wherever your dollar ceilings apply."
            : "Only the ceilings in tokens hold for these. A dollar ceiling of your own needs a price for each."}
          <Group gap="xs" mt="xs">
            {unpriced.map((model) => (
              <PriceDialog key={model} version={version} unpriced={model} />
            ))}
          </Group>
        </Alert>
      )}
      <Section title="Everything" actions={edit("total", "everything")}>
        <Meters {...total} />
      </Section>
      <Section
        title="Each repository or chat"
        description={limits(ceilings.place)}
        actions={edit("place", "each repository or chat")}
      >
        {spenders(places)}
        <More cut={budgets.placesCut} which="that spent most, today first," />
      </Section>
      <Section
        title="Each person"
        description={`${limits(ceilings.person)} Admins have none.`}
        actions={edit("person", "each person")}
      >
        {spenders(people)}
        <More cut={budgets.peopleCut} which="who spent most, today first," />
      </Section>
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        <Section title="Strangers" description="All of them together." actions={edit("strangers", "strangers")}>
          <Meters {...strangers} />
        </Section>
        <Section
          title="The muse"
          description="Reading conversations, and writing reports."
          actions={edit("muse", "the muse")}
        >
          <Meters {...muse} />
        </Section>
      </SimpleGrid>
      <Section
        title="Each Session"
        description={`With its children: ${showCeiling(ceilings.session)}.`}
        actions={edit("session", "each Session")}
      />
      <Section
        title="Prices"
        description="US dollars for a million tokens."
        actions={<PriceDialog version={version} />}
      >
        <DataTable
          rows={prices}
          rowKey={({ model }) => model}
          columns={[
            { title: "Model", render: ({ model }) => model },
            {
              title: "From",
              wide: true,
              render: ({ isOwn }) => (isOwn ? "The policy" : "Its server or the catalogue"),
            },
            { title: "Input", figure: true, render: ({ input }) => `$${input}` },
            { title: "Cached", figure: true, wide: true, render: (price) => `$${price.cached_input ?? price.input}` },
            { title: "Output", figure: true, render: ({ output }) => `$${output}` },
            { title: "", fit: true, render: (price) => <PriceDialog {...{ version, price }} /> },
          ]}
        />
      </Section>
    </Page>
  );
}
