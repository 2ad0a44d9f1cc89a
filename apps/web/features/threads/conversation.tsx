import { Group, Paper, Stack, Text } from "@mantine/core";
import { EventResult, KINDS, wordsOf } from "@/features/activity/event.tsx";
import { Words } from "@/features/work/words.tsx";
import type { Data } from "@/server/types.ts";
import { Code, IdLink, Small, StateBadge, Time } from "@/ui/index.ts";
import { HEDDLES } from "./heddles.ts";

type Said = Data<"threads.get">["events"][number];

const WRITTEN = new Set(["message", "edit", "opened", "review"]);

function Message({ event }: { event: Said }) {
  const { id, kind, actorName, actorKind, sentAt, delivery, result } = event;
  const isHeddles = actorKind === "self";
  return (
    <Paper component="article" withBorder p="sm" style={isHeddles ? HEDDLES : undefined}>
      <Group justify="space-between" gap="xs" mb={4}>
        <Group gap="xs">
          <Text fw={600} title={event.actor}>
            {actorName}
          </Text>
          <Small>
            {kind !== "message" && KINDS[kind]}
            <IdLink id={id}>
              <Time at={sentAt} />
            </IdLink>
          </Small>
        </Group>
        {delivery && delivery !== "sent" && <StateBadge state={delivery} />}
        {!isHeddles && result.label !== "Ignored" && <EventResult event={event} />}
      </Group>
      <Words of={event.thread?.id}>{wordsOf(event)}</Words>
    </Paper>
  );
}

export function Conversation({ events }: { events: Said[] }) {
  return (
    <Stack gap="xs">
      {events.flatMap((event) => [
        WRITTEN.has(event.kind) ? (
          <Message key={event.id} event={event} />
        ) : (
          <Group key={event.id} px="sm" gap="xs" justify="space-between" wrap="nowrap">
            <Small>
              {event.actorName}
              <IdLink id={event.id}>{wordsOf(event).slice(0, 200)}</IdLink>
              <Time at={event.sentAt} />
            </Small>
            {event.result.label !== "Ignored" && <EventResult event={event} />}
          </Group>
        ),
        ...event.files.map(({ id, name, text }) => (
          <Paper key={id} component="details" withBorder p="sm" style={HEDDLES}>
            <summary>Heddle sent {name}</summary>
            <Code>{text}</Code>
          </Paper>
        )),
      ])}
    </Stack>
  );
}
