import { Group, Text } from "@mantine/core";
import { channelName } from "@/features/work/places.tsx";
import type { Data } from "@/server/types.ts";
import { Item, Section, StateBadge, TextLink } from "@/ui/index.ts";

type Part = NonNullable<Data<"overview.get">["health"]>[number];

const KINDS = [
  { kind: "channel", title: "Channels", href: "/settings/connections", none: "None is connected." },
  { kind: "model", title: "Models", href: "/settings/connections" },
  {
    kind: "runner",
    title: "Runners",
    href: "/settings/runners",
    none: "None is connected. A local one starts only when needed.",
  },
  { kind: "process", title: "Processes" },
  { kind: "queue", title: "Queues", href: "/settings/queues" },
];

const nameOf = ({ kind, name }: Part) => (kind === "channel" ? channelName(name) : name);

/** What is well takes a word, and what is not takes a sentence. */
export function Health({ health, isAdmin }: { health: Part[]; isAdmin: boolean }) {
  return (
    <Section title="Health">
      {KINDS.map(({ kind, title, href, none }) => {
        const parts = health.filter((part) => part.kind === kind);
        const [faulty, well] = [parts.filter(({ ok }) => ok === false), parts.filter(({ ok }) => ok !== false)];
        if (parts.length === 0 && !none) return null;
        const label = (
          <Text component="div" w={72} flex="none" c="dimmed">
            {href && isAdmin ? <TextLink href={href}>{title}</TextLink> : title}
          </Text>
        );
        return (
          <Item key={kind} before={label}>
            {parts.length === 0 && <Text c="dimmed">{none}</Text>}
            <Group gap={4}>
              {kind === "channel"
                ? well.map((part) => (
                    <span key={part.name} title={part.detail}>
                      <StateBadge
                        state={part.ok ? "ok" : "unchecked"}
                      >{`${nameOf(part)}${part.ok ? "" : ": unchecked"}`}</StateBadge>
                    </span>
                  ))
                : well.length > 0 && (
                    <span title={well.map(({ name, detail }) => `${name}: ${detail}`).join("\n")}>
                      <StateBadge state="ok">{`${well.length} of ${parts.length} well`}</StateBadge>
                    </span>
                  )}
            </Group>
            {faulty.map((part) => (
              <Text key={part.name} c="var(--mantine-color-error)" fz="xs" mt={2}>
                <strong>{nameOf(part)}:</strong> {part.detail}
              </Text>
            ))}
          </Item>
        );
      })}
    </Section>
  );
}
