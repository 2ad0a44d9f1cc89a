import { Text, Timeline, TimelineItem } from "@mantine/core";
import { Acknowledge, AlertBadge } from "@/features/alerts/parts.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { counted } from "@/ui/figures.ts";
import { Caption, Code, Facts, Live, Page, Section, TextLink, Time, WithLinks } from "@/ui/index.ts";

export default async function Alert({ params }: PageProps<"id">) {
  const alert = await (await visit()).alerts.get(await params);
  const { title, evidence, actions, count, checked, acknowledgedBy, createdAt, updatedAt, closedAt } = alert;
  const closing = checked ? "When its check finds the fault gone" : "After a day with no repeat";
  return (
    <Page title={title} badge={<AlertBadge alert={alert} />} actions={<Acknowledge alert={alert} />}>
      <Live />
      <Section title="Evidence" description={count > 20 ? "Of its latest 20 repeats that differ, at most." : undefined}>
        <Code>
          <WithLinks>{evidence}</WithLinks>
        </Code>
        <Facts
          facts={{
            Raised: counted(count, "time"),
            "First seen": <Time at={createdAt} />,
            "Last seen": <Time at={updatedAt} />,
            "Acknowledged by": acknowledgedBy,
            Closed: closedAt && <Time at={closedAt} />,
            Closes: !closedAt && closing,
          }}
        />
      </Section>
      <Section title="What was done">
        {actions.length === 0 ? (
          <Text c="dimmed">
            Heddle has taken no step of its own. What can be tried again is under{" "}
            <TextLink href="/settings/queues">failed work</TextLink>.
          </Text>
        ) : (
          <Timeline bulletSize={12} lineWidth={2}>
            {actions.map(({ at, text }, index) => (
              <TimelineItem key={index}>
                <Text>
                  <WithLinks>{text}</WithLinks>
                </Text>
                <Caption>
                  <Time at={at} />
                </Caption>
              </TimelineItem>
            ))}
          </Timeline>
        )}
      </Section>
    </Page>
  );
}
