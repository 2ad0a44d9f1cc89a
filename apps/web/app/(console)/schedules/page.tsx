import { Box, Flex, Text } from "@mantine/core";
import { AddSchedule, EditSchedule } from "@/features/schedules/form.tsx";
import { KINDS, type Schedule } from "@/features/schedules/kinds.ts";
import { Advice } from "@/features/work/advice.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import {
  ActionButton,
  Caption,
  DataTable,
  Filters,
  IdLink,
  LinkButton,
  Live,
  Nothing,
  Page,
  Pager,
  Time,
} from "@/ui/index.ts";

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
    {firings.map((firing) => (
      <Text key={firing}>{firing}</Text>
    ))}
    {firings.length === 0 && <Text>{nextAt ? "No meeting is to come" : "It has ended"}</Text>}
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
  const { schedules, next, id } = await heddle.schedules.list(await searchParams);
  const { level, isAdmin } = heddle.visitor;
  const places = level === "viewer" ? undefined : await heddle.schedules.places();
  const controls = (schedule: Schedule) =>
    schedule.nextAt && (
      <Flex gap="xs" direction={{ base: "column", sm: "row" }} justify="flex-end">
        {(schedule.isOwn || isAdmin) && <EditSchedule schedule={schedule} />}
        <ActionButton
          action="schedules.cancel"
          input={{ id: schedule.id }}
          size="xs"
          confirm={`It will not fire again${schedule.isOwn ? "" : `, and ${schedule.creator} will be told`}.`}
        >
          End it
        </ActionButton>
      </Flex>
    );
  return (
    <Page
      title="Schedules"
      description="Reminders, tasks and reports, each run with the rights of whoever asked for it."
      actions={id ? <LinkButton href="/schedules">Show all</LinkButton> : places && <AddSchedule places={places} />}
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
                <Box hiddenFrom="sm" mt="xs">
                  {when(schedule)}
                </Box>
              </>
            ),
          },
          { title: "When", wide: true, render: when },
          {
            title: "Next",
            fit: true,
            wide: true,
            render: ({ nextAt, firings }) => (nextAt ? firings.length > 0 && <Time at={nextAt} /> : "Ended"),
          },
          ...(places ? [{ title: "", fit: true, render: controls }] : []),
        ]}
        empty={
          <Nothing title="Nothing is scheduled">
            {places && "Add a Schedule here. "}
            <Advice>You can ask Heddle, where it is to post: “every weekday at 9, remind us of the stand-up”.</Advice>
          </Nothing>
        }
      />
      <Pager next={next} />
    </Page>
  );
}
