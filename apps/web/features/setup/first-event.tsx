import { Code, Group, Loader, Text } from "@mantine/core";
import type { Data } from "@/server/types.ts";
import { IdLink, ResultBadge, Section, StateBadge, Time } from "@/ui/index.ts";

export function FirstEvent({ all, setup }: { all: Data<"connections.list">; setup: Data<"setup.get"> }) {
  const { mention, isForge } = all.channels.find(({ isOn }) => isOn) ?? {};
  const hasArrived = setup.events.length > 0;
  const description = mention ? (
    <>
      Write <Code>{mention} what can you do?</Code> in {isForge ? "an issue" : "a chat"}.
    </>
  ) : (
    <>
      Connect a Channel above, or talk to Heddle in a terminal with <Code>heddle chat</Code>.
    </>
  );
  return (
    <Section
      title="The first Event"
      badge={hasArrived && <StateBadge state="arrived" color="green" />}
      description={description}
    >
      {!hasArrived && (
        <Group gap="xs">
          <Loader size="xs" type="dots" />
          <Text c="dimmed">Listening. It will show here by itself.</Text>
        </Group>
      )}
      {setup.events.map(({ id, kind, channel, actorName, result, receivedAt }) => (
        <Group key={id} gap="xs">
          <IdLink id={id}>
            {kind} from {actorName} on {channel}
          </IdLink>
          <ResultBadge result={result} />
          <Text c="dimmed">
            <Time at={receivedAt} />
          </Text>
        </Group>
      ))}
    </Section>
  );
}
