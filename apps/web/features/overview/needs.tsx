import { Box, Group, Text } from "@mantine/core";
import { IconCircleCheck } from "@tabler/icons-react";
import type { Data } from "@/server/types.ts";
import { Item, Section, Small, StateBadge, TextLink, Time } from "@/ui/index.ts";

const MAX_OF_A_KIND = 3;

const KINDS = [
  { kind: "alert", label: "Alert", color: "red", all: "/alerts?state=open" },
  { kind: "approval", label: "Approval", color: "yellow", all: "/approvals" },
  { kind: "doubt", label: "Doubt", color: "yellow", all: "/approvals" },
  { kind: "question", label: "Question", color: "yellow", all: "/sessions?state=waiting" },
  { kind: "paused", label: "Paused", color: "gray", all: "/sessions?state=waiting" },
  { kind: "effect", label: "Undelivered", color: "red", all: "/settings/queues" },
] as const;

export function Needs({ needs }: Pick<Data<"overview.get">, "needs">) {
  return (
    <Section title="Needs you">
      {needs.length === 0 && (
        <Group gap="xs" wrap="nowrap" c="dimmed">
          <IconCircleCheck size={20} color="var(--mantine-color-green-text)" aria-hidden style={{ flex: "none" }} />
          Nothing needs you. Approvals, questions and faults will appear here.
        </Group>
      )}
      {KINDS.flatMap((sort) => {
        const own = needs.filter(({ kind }) => kind === sort.kind);
        const shown = own.slice(0, MAX_OF_A_KIND);
        const badge = (
          <Box w={104} flex="none">
            <StateBadge state={sort.label} color={sort.color} />
          </Box>
        );
        return shown.map((need) => (
          <Item key={need.id} before={badge}>
            <Text component="div" lineClamp={2}>
              <TextLink href={need.href}>{need.text}</TextLink>
            </Text>
            <Small>
              {need.where}
              <Time at={need.at} />
              {need === shown.at(-1) && own.length > shown.length && (
                <TextLink href={sort.all}>more like this</TextLink>
              )}
            </Small>
          </Item>
        ));
      })}
    </Section>
  );
}
