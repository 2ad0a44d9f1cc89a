import { Box, Text } from "@mantine/core";
import type { Data, PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import {
  ActionButton,
  Caption,
  DataTable,
  Empty,
  Filters,
  IdLink,
  LinkButton,
  Live,
  Page,
  Pager,
  Time,
} from "@/ui/index.ts";

type Schedule = Data<"schedules.list">["schedules"][number];

const KINDS = {
  reminder: "Reminder",
  task: "Task",
  digest: "Daily digest",
  weekly_report: "Weekly report",
  suggestions: "Suggestions",
};

const what = ({ kind, text, thread, creator }: Schedule) => (
  <>
    <Text lineClamp={3}>{text || KINDS[kind]}</Text>
    <Caption>
      {text ? `${KINDS[kind]} for` : "For"} {creator} in <IdLink id={thread.id}>{thread.name}</IdLink>
    </Caption>
  </>
);

const when = ({ cron, repeats, firings, timeZone, nextAt }: Schedule) => (
  <>
    <Text>
      {firings.join(", then ") || (nextAt ? "No meeting is to come" : cron || repeats ? "It repeated" : "Once")}
    </Text>
    <Caption>
      {cron ? (
        <>
          By <code>{cron}</code> in
        </>
      ) : repeats ? (
        `Repeats ${repeats}, in`
      ) : (
        "In"
      )}{" "}
      {timeZone}
    </Caption>
  </>
);

export default async function Schedules({ searchParams }: PageProps) {
  const heddle = await visit();
  const { schedules, next, id, isFiltered } = await heddle.schedules.list(await searchParams);
  const cancel = ({ id, nextAt }: Schedule) =>
    nextAt && (
      <ActionButton action="schedules.cancel" input={{ id }} size="xs" confirm="It will not fire again.">
        End it
      </ActionButton>
    );
  return (
    <Page
      title="Schedules"
      description="Reminders, tasks and reports, each run with the rights of whoever asked for it."
      actions={id && <LinkButton href="/schedules">Show all</LinkButton>}
    >
      <Live />
      {!id && (
        <Filters
          fields={[
            { name: "state", label: "Show", options: { ended: "Ended" }, all: "Coming" },
            { name: "kind", label: "Kind", options: KINDS },
          ]}
        />
      )}
      <DataTable
        rows={schedules}
        columns={[
          {
            title: "What",
            render: (schedule) => (
              <>
                {what(schedule)}
                <Box hiddenFrom="sm" mt={4}>
                  {when(schedule)}
                </Box>
              </>
            ),
          },
          { title: "When", wide: true, render: when },
          {
            title: "Next",
            fit: true,
            render: ({ nextAt, firings }) => (nextAt ? firings.length > 0 && <Time at={nextAt} /> : "Ended"),
          },
          ...(heddle.visitor.level === "viewer" ? [] : [{ title: "", fit: true, render: cancel }]),
        ]}
        empty={
          <Empty title={isFiltered ? "No Schedule matches" : "Nothing is scheduled"}>
            To make one, ask Heddle where it is to post: “every weekday at 9, list the pull requests that wait for
            review”.
          </Empty>
        }
      />
      <Pager next={next} />
    </Page>
  );
}
