import { Text } from "@mantine/core";
import { FailedWork } from "@/features/settings/failed-work.tsx";
import type { Data, PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { ActionButton, DataTable, Live, Page, Time } from "@/ui/index.ts";

type Queue = Data<"queues.get">["queues"][number];

const JOBS: Record<string, string> = {
  admission: "Gives each Event its receipt",
  router: "Answers, or hands out work",
  session: "Does the work",
  coder: "Follows pull requests",
  task: "Moves plans on",
  progress: "Keeps statuses up to date",
  "pull-nudge": "Reminds of pull requests that wait",
  calendar: "Reads calendars",
  erasure: "Erases forgotten words",
  delivery: "Sends Effects",
  schedule: "Fires Schedules",
  alert: "Tells admins",
  watchdog: "Watches Sessions, and writes Bulletins",
  muse: "Reads conversations, and writes reports",
};

const count = (title: string, key: "running" | "waiting" | "retrying" | "later", wide?: boolean) => ({
  title,
  wide,
  figure: true,
  render: (queue: Queue) => (
    <Text
      c={queue[key] === 0 ? "dimmed" : key === "retrying" ? "red" : undefined}
      fw={queue[key] > 0 ? 600 : undefined}
    >
      {queue[key].toLocaleString("en")}
    </Text>
  ),
});

export default async function Queues({ searchParams }: PageProps) {
  const heddle = await visit();
  const found = await heddle.queues.get(await searchParams);
  const { pause, queues } = found;
  const button = pause
    ? { children: "Resume", variant: "filled" }
    : {
        children: "Pause everything",
        color: "red",
        confirm: "Every worker stops at once. Events are still stored, and are worked on when you resume.",
      };
  return (
    <Page
      title="Queues"
      description="Work that is under way, waiting or has failed."
      actions={heddle.visitor.isAdmin && <ActionButton action={pause ? "pause.end" : "pause.begin"} {...button} />}
    >
      <Live />
      {pause && (
        <Text>
          {pause.author} paused it <Time at={pause.since} />.
        </Text>
      )}
      <DataTable
        rows={queues}
        rowKey={({ queue }) => queue}
        columns={[
          {
            title: "Queue",
            render: ({ queue }) => (
              <>
                <b>{queue}</b>{" "}
                <Text span c="dimmed" visibleFrom="sm" ml={6}>
                  {JOBS[queue]}
                </Text>
              </>
            ),
          },
          count("Running", "running"),
          count("Waiting", "waiting"),
          count("Retrying", "retrying"),
          count("Due later", "later", true),
          { title: "Waiting since", fit: true, wide: true, render: ({ since }) => since && <Time at={since} /> },
        ]}
      />
      <FailedWork {...found} />
    </Page>
  );
}
