import { Paper, Text } from "@mantine/core";
import { EventSummary } from "@/features/activity/event.tsx";
import { EditMemory } from "@/features/memory/edit.tsx";
import { KINDS, MemorySummary } from "@/features/memory/summary.tsx";
import { AUDIENCES, PlaceName, ThreadLink } from "@/features/work/places.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { ActionButton, Columns, IdLink, Item, More, Page, Section, StateBadge, Time } from "@/ui/index.ts";

const FORGET =
  "This erases it for good, with its history and its words wherever Heddle copied them: messages, titles, Steps, replies and search. It cannot reach what the chat service or GitHub still shows, or older backups.";

export default async function MemoryPage({ params, searchParams }: PageProps<"id">) {
  const [heddle, given, query] = await Promise.all([visit(), params, searchParams]);
  const { memory, history, thread, sources, linked, linkedCut, mayChange } = await heddle.memory.get({
    ...query,
    ...given,
  });
  const { id, kind, text, quote, topic, pinned, place, validUntil, isCurrent } = memory;
  const facts = {
    Kind: KINDS[kind],
    From: memory.author,
    Place: <PlaceName place={place} />,
    Thread: thread && <ThreadLink thread={thread} />,
    Audience: AUDIENCES[memory.visibility],
    Importance: `${memory.importance} of 5`,
    Since: <Time at={memory.validFrom} />,
    [isCurrent ? "Expires" : "Superseded"]: validUntil && <Time at={validUntil} />,
    Id: <IdLink id={id} />,
  };
  return (
    <Page
      title={topic || `${KINDS[kind]} in ${place.name}`}
      badge={isCurrent ? pinned && <StateBadge state="pinned" color="blue" /> : <StateBadge state="superseded" />}
      description={
        pinned || kind === "rule"
          ? `Heddle is told this whenever it works in ${place.name}.`
          : "Heddle is told this when it bears on the subject."
      }
      actions={
        mayChange && (
          <>
            <EditMemory memory={memory} />
            {kind !== "note" && (
              <ActionButton action="memory.pin" input={{ id, pinned: !pinned }}>
                {pinned ? "Unpin" : "Pin"}
              </ActionButton>
            )}
            <ActionButton action="memory.forget" input={{ id }} color="red" confirm={FORGET} goTo="/memory">
              Forget
            </ActionButton>
          </>
        )
      }
    >
      <Columns facts={facts}>
        <Paper withBorder p="md">
          <Text fz="lg" style={{ whiteSpace: "pre-wrap" }}>
            {quote ?? text}
          </Text>
          {quote && quote !== text && (
            <Text c="dimmed" mt="xs">
              As Heddle understands it: {text}
            </Text>
          )}
        </Paper>
        {sources.length > 0 && (
          <Section title="Sources" description="The messages that it rests on.">
            {sources.map((event) => (
              <Item key={event.id}>
                <EventSummary event={event} />
              </Item>
            ))}
          </Section>
        )}
        {history.length > 0 && (
          <Section title="History" description="Earlier versions, the latest first.">
            {history.map((version) => (
              <MemorySummary key={version.id} memory={version} isPlain />
            ))}
          </Section>
        )}
        {linked.length > 0 && (
          <Section title="Linked Memories">
            {linked.map((other) => (
              <MemorySummary key={other.id} memory={other} />
            ))}
            <More cut={linkedCut} which="latest" />
          </Section>
        )}
      </Columns>
    </Page>
  );
}
