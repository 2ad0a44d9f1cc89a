import { Code, Text } from "@mantine/core";
import { ThreadLink } from "@/features/work/places.tsx";
import type { Data } from "@/server/types.ts";
import { IdLink, Item, OutLink, ResultBadge, Small, StateBadge, Time } from "@/ui/index.ts";

export type Event = Data<"activity.list">["events"][number];

export const KINDS: Record<Event["kind"], string> = {
  message: "Message",
  edit: "Edit",
  deletion: "Deletion",
  opened: "Opened",
  closed: "Closed",
  reopened: "Reopened",
  release: "Release",
  labeled: "Labelled",
  revision: "New revision",
  review: "Review",
  push: "Push",
  ci: "CI result",
  schedule: "Schedule",
  sensor: "Sensor reading",
  installation: "Installation",
  other: "Other",
};

export const wordsOf = ({ text, kind, isWithdrawn }: Event): string =>
  isWithdrawn ? "(Since edited, deleted or forgotten.)" : text || KINDS[kind];

export const EventResult = ({ event }: { event: Event }) => <ResultBadge result={event.result} />;

/** A receipt's sentences, whose names of rules and settings come in backticks. */
export const Reason = ({ event }: { event: Event }) =>
  [event.reason, event.result.why]
    .filter(Boolean)
    .join(" ")
    .split("`")
    .map((part, index) =>
      index % 2 === 0 ? (
        part
      ) : (
        <Code key={index} fz="0.95em" px={3} py={0}>
          {part}
        </Code>
      ),
    );

export function EventSummary({ event }: { event: Event }) {
  return (
    <>
      <Text component="div" lineClamp={2}>
        <IdLink id={event.id}>{wordsOf(event)}</IdLink>
      </Text>
      <Small>
        <span title={event.actor}>{event.actorName}</span>
        {event.kind !== "message" && KINDS[event.kind]}
        {event.thread && <ThreadLink thread={event.thread} />}
        <Time at={event.receivedAt} />
      </Small>
    </>
  );
}

const EFFECTS: Record<string, string> = {
  message: "Message",
  status: "Status",
  file: "File",
  issue: "New issue",
  label: "Labels",
  assign: "Assignees",
  state: "Issue state",
  reaction: "Reaction",
  pull: "Pull request",
  review: "Review",
  push: "Push",
  merge: "Merge",
  summary: "Review summary",
  check: "Check",
  fate: "Finding's fate",
  description: "Description",
};

export function Effects({ effects }: Pick<Data<"activity.get">, "effects">) {
  return effects.map(({ id, kind, state, text, url, error, attempts, thread, createdAt }) => (
    <Item key={id} after={<StateBadge state={state} />}>
      <OutLink href={url}>{EFFECTS[kind] ?? kind}</OutLink>
      {text && (
        <Text c="dimmed" lineClamp={2}>
          {text}
        </Text>
      )}
      {error && state !== "sent" && <Text c="var(--mantine-color-error)">{error}</Text>}
      <Small>
        <ThreadLink thread={thread} />
        <Time at={createdAt} />
        {attempts > 1 && `${attempts} attempts`}
      </Small>
    </Item>
  ));
}
