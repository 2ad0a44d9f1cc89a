import { Text } from "@mantine/core";
import { EventResult, EventSummary, KINDS, Reason } from "@/features/activity/event.tsx";
import { Explain } from "@/features/activity/explain.tsx";
import { narrowingFields } from "@/features/search/fields.ts";
import { Advice } from "@/features/work/advice.tsx";
import { channelField, placeField } from "@/features/work/places.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { DataTable, Filters, IdLink, Live, Nothing, Page, Pager, Small, TalkButton } from "@/ui/index.ts";

const OUTCOMES = {
  handled: "Anything but ignored",
  request: "Taken as a request",
  follow_up: "Passed to a Session",
  start: "Started a Session",
  command: "Run as a command",
  candidate: "Left to the Router",
  ignore: "Ignored",
};

export default async function Activity({ searchParams }: PageProps) {
  const [heddle, params] = await Promise.all([visit(), searchParams]);
  const { events, next, places, explained, results } = await heddle.activity.list(params);
  return (
    <Page title="Activity" description="All that Heddle hears, as it happens, and what it made of it.">
      <Live />
      <Explain link={params.link?.toString()} explained={explained} isViewer={heddle.visitor.level === "viewer"} />
      <Filters
        fields={[
          { name: "q", label: "Words" },
          ...narrowingFields(results),
          { name: "outcome", label: "Decision", options: OUTCOMES },
          { name: "kind", label: "Kind", options: KINDS },
          channelField(places),
          placeField(places),
        ]}
      />
      <DataTable
        rows={events}
        columns={[
          { title: "Event", render: (event) => <EventSummary event={event} /> },
          {
            title: "Receipt",
            wide: true,
            render: (event) => (
              <Text component="div" c="dimmed" fz="xs" w={{ sm: 220, lg: 340 }} lh={1.6}>
                <Reason event={event} />
                <Small>
                  {event.sessions.map(({ id, role }) => (
                    <IdLink key={id} id={id}>{`Session: ${role}`}</IdLink>
                  ))}
                </Small>
              </Text>
            ),
          },
          { title: "Result", fit: true, render: (event) => <EventResult event={event} /> },
        ]}
        empty={
          <Nothing besides="link" hasNext={next !== null} title="No Events yet" action={<TalkButton />}>
            <Advice needs={["channel"]}>
              Mention Heddle in a repository or chat that it is in, and the Event will appear here.
            </Advice>
          </Nothing>
        }
      />
      <Pager next={next} />
    </Page>
  );
}
