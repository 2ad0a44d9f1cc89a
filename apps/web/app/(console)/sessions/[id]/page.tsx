import { Alert, Text } from "@mantine/core";
import { factsOf, Outputs } from "@/features/sessions/about.tsx";
import { Controls, Steer } from "@/features/sessions/controls.tsx";
import { SessionItems, SessionState } from "@/features/sessions/summary.tsx";
import { Timeline } from "@/features/sessions/timeline.tsx";
import { ThreadLink } from "@/features/work/places.tsx";
import { Words } from "@/features/work/words.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { Code, Columns, Diff, Item, LinkButton, Live, Page, Section, Small, StateBadge } from "@/ui/index.ts";

export default async function SessionPage({ params, searchParams }: PageProps<"id">) {
  const [heddle, { id }, query] = await Promise.all([visit(), params, searchParams]);
  const data = await heddle.sessions.get({ ...query, id });
  const { session, children, controls, unread, timeline, approvals, changes } = data;
  const { state, result, thread } = session;
  const delivery = data.effects.findLast(({ kind }) => kind === "message")?.state;
  const isLive = state === "running" || state === "waiting" || state === "paused";
  return (
    <Page
      title={session.title}
      badge={<SessionState session={session} isFull />}
      description={thread && <ThreadLink thread={thread} isTitled />}
      actions={<Controls id={id} controls={controls} />}
    >
      <Live />
      <Columns facts={factsOf(data, heddle.visitor.isAdmin)} aside={<Outputs {...data} />}>
        {result && state !== "done" && (
          <Alert color={state === "failed" ? "red" : "gray"}>
            {state === "failed" ? `It could not finish: ${result}.` : result}
          </Alert>
        )}
        {approvals.map((approval) => (
          <Section
            key={approval.id}
            title="It needs an Approval"
            actions={<LinkButton href={`/approvals?id=${approval.id}`}>Go to the Approval</LinkButton>}
          >
            <Code>{approval.shown}</Code>
          </Section>
        ))}
        {session.title !== session.brief && (
          <Section title="Brief">
            <Words of={session.id}>{session.brief}</Words>
          </Section>
        )}
        {result && state === "done" && (
          <Section
            title="Report"
            badge={
              delivery &&
              delivery !== "sent" && (
                <StateBadge state={delivery}>{delivery === "failed" ? "not delivered" : undefined}</StateBadge>
              )
            }
          >
            <Words of={session.id}>{result}</Words>
          </Section>
        )}
        {(timeline.entries.some(({ kind }) => kind !== "note") || children.length === 0) && (
          <Timeline title="Timeline" path={`/sessions/${id}`} {...timeline} />
        )}
        {(controls.includes("steer") || unread.length > 0) && (
          <Section title={isLive ? "Steer it" : "Carry on"}>
            {unread.map((message) => (
              <Item key={message.id} after={<StateBadge state="pending">not read yet</StateBadge>}>
                <Text>
                  {message.author}: {message.text}
                </Text>
              </Item>
            ))}
            {controls.includes("steer") && <Steer id={id} isLive={isLive} where={thread?.name} />}
          </Section>
        )}
        {children.length > 0 && (
          <Section title="Children" description="Sessions that do parts of this work, and report to it.">
            <SessionItems sessions={children} isHere />
          </Section>
        )}
        {changes && (
          <Section
            title="Changes"
            description={
              <Small>
                {changes.branch && `Branch ${changes.branch}`}
                {changes.pull && <ThreadLink thread={changes.pull} />}
                {changes.runner && `Runner ${changes.runner}`}
                {changes.takenBy && `Taken over by ${changes.takenBy}`}
              </Small>
            }
          >
            {changes.patch ? (
              <Diff maxHeight={720}>{changes.patch}</Diff>
            ) : (
              <Text c="dimmed">Its checkout has no unpushed changes.</Text>
            )}
          </Section>
        )}
      </Columns>
    </Page>
  );
}
