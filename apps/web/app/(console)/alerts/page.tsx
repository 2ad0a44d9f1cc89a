import { Group, Text } from "@mantine/core";
import { Acknowledge, AlertBadge } from "@/features/alerts/parts.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { DataTable, Empty, Filters, IdLink, LinkButton, Live, Page, Pager, Time, WithLinks } from "@/ui/index.ts";

const STATES = { open: "Open", acknowledged: "Acknowledged", closed: "Closed" };

export default async function Alerts({ searchParams }: PageProps) {
  const { state, before } = await searchParams;
  const { alerts, next } = await (await visit()).alerts.list({ state: state || "unclosed", before });
  return (
    <Page
      title="Alerts"
      description="Faults that an admin should know of. Each closes by itself once its fault is gone, or a day after it was last seen."
      actions={<LinkButton href="/settings/queues">Queues and failed work</LinkButton>}
    >
      <Live />
      <Filters fields={[{ name: "state", label: "Show", options: STATES, all: "All but closed" }]} />
      <DataTable
        rows={alerts}
        columns={[
          {
            title: "Alert",
            render: (alert) => (
              <>
                <Group gap={6}>
                  <AlertBadge alert={alert} />
                  <IdLink id={alert.id}>{alert.title}</IdLink>
                </Group>
                <Text c="dimmed" lineClamp={2} mt={2}>
                  <WithLinks>{alert.actions.at(-1)?.text ?? alert.evidence.slice(0, 400)}</WithLinks>
                </Text>
              </>
            ),
          },
          { title: "Times", figure: true, wide: true, render: ({ count }) => count.toLocaleString("en") },
          { title: "Last seen", fit: true, wide: true, render: ({ updatedAt }) => <Time at={updatedAt} /> },
          { title: "", fit: true, render: (alert) => <Acknowledge alert={alert} size="xs" /> },
        ]}
        empty={
          <Empty title={state ? `No Alert is ${String(state)}` : "Nothing needs attention"}>
            When something fails or stalls, it shows here with its evidence. Admins who have a DM with Heddle are told
            there too.
          </Empty>
        }
      />
      <Pager next={next} />
    </Page>
  );
}
