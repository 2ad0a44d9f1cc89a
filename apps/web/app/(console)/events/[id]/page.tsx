import { Text } from "@mantine/core";
import { Effects, EventResult, KINDS, Reason, wordsOf } from "@/features/activity/event.tsx";
import { SessionItems } from "@/features/sessions/summary.tsx";
import { Timeline } from "@/features/sessions/timeline.tsx";
import { AUDIENCES, channelName, ThreadLink } from "@/features/work/places.tsx";
import { Words } from "@/features/work/words.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { fullCost } from "@/ui/figures.ts";
import { Columns, IdLink, Live, OutLink, Page, Section, Small, Time } from "@/ui/index.ts";

export default async function EventPage({ params, searchParams }: PageProps<"id">) {
  const [heddle, { id }, query] = await Promise.all([visit(), params, searchParams]);
  const { event, turns, sessions, effects, files, ...about } = await heddle.activity.get({ ...query, id });
  const facts = {
    From: event.actor,
    Trust: about.trust,
    Addressed: about.isAddressed ? "To Heddle" : "Not to Heddle",
    Thread: event.thread && <ThreadLink thread={event.thread} />,
    Audience: event.thread && AUDIENCES[event.thread.place.visibility],
    Original: event.url && <OutLink href={event.url}>Open in {channelName(event.channel)}</OutLink>,
    Labels: about.labels.join(", "),
    Commit: about.sha?.slice(0, 10),
    Sent: <Time at={event.sentAt} />,
    Received: <Time at={event.receivedAt} />,
    Cost: fullCost(about.cost),
    Id: <IdLink id={id} />,
  };
  return (
    <Page
      title={`${KINDS[event.kind]} · ${event.actorName}`}
      badge={<EventResult event={event} />}
      description={event.thread?.title}
    >
      <Live />
      <Columns facts={facts}>
        <Section title="What happened">
          <Words of={event.thread?.id}>{wordsOf(event)}</Words>
          {files.length > 0 && <Small>{files.map(({ name, fault }) => `${name}${fault ? ` (${fault})` : ""}`)}</Small>}
        </Section>
        <Section title="Receipt">
          <Text>
            <Reason event={event} />
          </Text>
        </Section>
        {turns.map((turn) => (
          <Timeline key={turn.id} title="The Router's Turn" path={`/events/${id}`} {...turn.timeline} />
        ))}
        {sessions.length > 0 && (
          <Section title="Sessions">
            <SessionItems sessions={sessions} />
          </Section>
        )}
        {effects.length > 0 && (
          <Section title="Effects" description="What Heddle wrote outside, and whether it arrived.">
            <Effects effects={effects} />
          </Section>
        )}
      </Columns>
    </Page>
  );
}
