import { Box, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Data } from "@/server/types.ts";
import {
  ActionButton,
  Caption,
  Empty,
  IdLink,
  LinkButton,
  More,
  Pager,
  Section,
  StateBadge,
  Time,
} from "@/ui/index.ts";

type RowProps = {
  what: ReactNode;
  state?: string;
  thread: { id: string; name: string };
  at: Date;
  text?: string;
  error?: string;
  children: ReactNode;
};

function Row({ what, state, thread, at, text, error, children }: RowProps) {
  return (
    <Group gap="xs" pt="sm" style={{ borderTop: "1px solid var(--mantine-color-default-border)" }}>
      <Box flex="1 1 18rem" miw={0}>
        <Group gap={6}>
          {state && <StateBadge state={state} />}
          <Text>
            {what} in <IdLink id={thread.id}>{thread.name}</IdLink>, <Time at={at} />
          </Text>
        </Group>
        {text && (
          <Text c="dimmed" lineClamp={2}>
            {text}
          </Text>
        )}
        {error && (
          <Text c="red" fz="xs">
            {error}
          </Text>
        )}
      </Box>
      {children}
    </Group>
  );
}

export function FailedWork({ effects, events, sessions, next, days, eventsCut, sessionsCut }: Data<"queues.get">) {
  if (effects.length + events.length + sessions.length === 0)
    return (
      <Empty
        title="Nothing waits to be tried again"
        action={<LinkButton href="/activity?result=Failed">See requests that failed</LinkButton>}
      >
        Replies that do not arrive, failed Sessions and Events that are set aside show here for {days} days.
      </Empty>
    );
  return (
    <>
      {effects.length > 0 && (
        <Section
          title="Not delivered"
          description="A retry never says anything twice: what may have arrived is looked for first, or left alone."
        >
          {effects.map(({ id, eventId, kind, retry, ...row }) => (
            <Row
              key={id}
              {...row}
              what={/^(?:evt|alr)_/.test(eventId) ? <IdLink id={eventId}>The {kind}</IdLink> : `The ${kind}`}
            >
              {retry.do === "nothing" ? (
                <Caption maw={240}>{retry.because}</Caption>
              ) : (
                <ActionButton action="queues.retryEffect" input={{ id }} size="xs">
                  {retry.do === "send" ? "Send again" : "Send if missing"}
                </ActionButton>
              )}
            </Row>
          ))}
          <Pager next={next} />
        </Section>
      )}
      {events.length > 0 && (
        <Section title="Events set aside" description="Admitting these kept failing, so no work was begun on them.">
          {events.map(({ id, actor, ...row }) => (
            <Row key={id} {...row} what={<IdLink id={id}>From {actor}</IdLink>}>
              <ActionButton action="queues.retryEvent" input={{ id }} size="xs">
                Admit again
              </ActionButton>
            </Row>
          ))}
          <More cut={eventsCut} which="latest" />
        </Section>
      )}
      {sessions.length > 0 && (
        <Section
          title="Failed Sessions"
          description={`Of the last ${days} days. Each one's page shows where it stopped, and can retry it.`}
        >
          {sessions.map(({ id, role, result, ...row }) => (
            <Row key={id} {...row} error={result} what={`The ${role}`}>
              <LinkButton href={`/sessions/${id}`} size="xs">
                Open
              </LinkButton>
            </Row>
          ))}
          <More cut={sessionsCut} which="latest" />
        </Section>
      )}
    </>
  );
}
