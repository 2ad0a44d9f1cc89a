import { Group, Paper, Stack, Text } from "@mantine/core";
import { EventResult, KINDS, wordsOf } from "@/features/activity/event.tsx";
import { Words } from "@/features/work/words.tsx";
import type { Data } from "@/server/types.ts";
import { Code, IdLink, Small, StateBadge, Time } from "@/ui/index.ts";
import { Buttons } from "./buttons.tsx";
import { HEDDLES } from "./heddles.ts";

type Thread = Data<"threads.get">;
type Said = Thread["events"][number];
type Where = { threadId: string; isOwn: boolean };

const WRITTEN = new Set(["message", "edit", "opened", "review"]);

function Message({ event, threadId, isOwn }: Where & { event: Said }) {
  const { id, kind, actorName, actorKind, sentAt, delivery, result, buttons } = event;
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
      {buttons && <Buttons buttons={buttons} threadId={isOwn ? threadId : undefined} />}
    </Paper>
  );
}

function Post({ post, threadId, isOwn }: Where & { post: Thread["posts"][number] }) {
  const { text, buttons, delivery, sentAt } = post;
  return (
    <Paper component="article" withBorder p="sm" style={HEDDLES}>
      <Group justify="space-between" gap="xs" mb={4}>
        <Group gap="xs">
          <Text fw={600}>Heddle</Text>
          <Small>
            <Time at={sentAt} />
          </Small>
        </Group>
        {delivery !== "sent" && <StateBadge state={delivery} />}
      </Group>
      <Words of={threadId}>{text}</Words>
      {buttons && <Buttons buttons={buttons} threadId={isOwn ? threadId : undefined} />}
    </Paper>
  );
}

function Happened({ event, ...where }: Where & { event: Said }) {
  return (
    <>
      {WRITTEN.has(event.kind) ? (
        <Message event={event} {...where} />
      ) : (
        <Group px="sm" gap="xs" justify="space-between" wrap="nowrap">
          <Small>
            {event.actorName}
            <IdLink id={event.id}>{wordsOf(event).slice(0, 200)}</IdLink>
            <Time at={event.sentAt} />
          </Small>
          {event.result.label !== "Ignored" && <EventResult event={event} />}
        </Group>
      )}
      {event.files.map(({ id, name, text }) => (
        <Paper key={id} component="details" withBorder p="sm" style={HEDDLES}>
          <summary>Heddle sent {name}</summary>
          <Code>{text}</Code>
        </Paper>
      ))}
    </>
  );
}

export function Conversation({ events, posts, ...where }: Where & Pick<Thread, "events" | "posts">) {
  const all = [...events, ...posts].sort((one, other) => Number(one.sentAt) - Number(other.sentAt));
  return (
    <Stack gap="xs">
      {all.map((each) =>
        "kind" in each ? (
          <Happened key={each.id} event={each} {...where} />
        ) : (
          <Post key={each.id} post={each} {...where} />
        ),
      )}
    </Stack>
  );
}
