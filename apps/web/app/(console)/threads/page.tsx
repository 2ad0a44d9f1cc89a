import { Group, Text } from "@mantine/core";
import { wordsOf } from "@/features/activity/event.tsx";
import { Talk } from "@/features/threads/talk.tsx";
import { Advice } from "@/features/work/advice.tsx";
import { channelField, PlaceName, placeField } from "@/features/work/places.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import {
  DataTable,
  Filters,
  IdLink,
  Live,
  Nothing,
  Page,
  Pager,
  Section,
  Small,
  StateBadge,
  Time,
} from "@/ui/index.ts";

export default async function Threads({ searchParams }: PageProps) {
  const { threads, next, places } = await (await visit()).threads.list(await searchParams);
  return (
    <Page title="Threads" description="Issues, pull requests and conversations, the latest begun first.">
      <Live />
      <Section title="Talk to Heddle">
        <Talk />
      </Section>
      <Filters
        fields={[
          { name: "show", label: "Show", options: { mine: "My conversations" } },
          channelField(places),
          placeField(places),
        ]}
      />
      <DataTable
        rows={threads}
        columns={[
          {
            title: "Thread",
            render: ({ id, title, name, kind, place, state, muted }) => (
              <>
                <Group gap="xs">
                  <IdLink id={id}>{title || name}</IdLink>
                  {state && <StateBadge state={state} />}
                  {muted && <StateBadge state="muted" />}
                </Group>
                <Small>
                  <PlaceName place={place}>{name}</PlaceName>
                  {kind === "review_thread" && "review thread"}
                </Small>
              </>
            ),
          },
          {
            title: "Last said",
            wide: true,
            render: ({ latest }) =>
              latest && (
                <Text c="dimmed" lineClamp={2} w={{ sm: 220, lg: 400 }}>
                  {latest.actorName}: {wordsOf(latest)}
                </Text>
              ),
          },
          { title: "When", fit: true, render: ({ latest, createdAt }) => <Time at={latest?.sentAt ?? createdAt} /> },
        ]}
        empty={
          <Nothing title="No Threads yet">
            <Advice>Say something above, or mention Heddle in a repository or chat that it is in.</Advice>
          </Nothing>
        }
      />
      <Pager next={next} />
    </Page>
  );
}
