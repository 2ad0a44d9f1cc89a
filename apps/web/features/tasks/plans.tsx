import { Group, Progress, Text } from "@mantine/core";
import { Advice } from "@/features/work/advice.tsx";
import type { Data } from "@/server/types.ts";
import { ActionButton, Empty, IdLink, More, Section, StateBadge, Time } from "@/ui/index.ts";

export function Plans({ plans, openCut, closedCut, maySteer }: Data<"tasks.plans"> & { maySteer: boolean }) {
  if (plans.length === 0)
    return (
      <Empty title="There are no plans">
        <Advice>Ask Heddle to plan a larger piece of work, and follow its tasks here, in order.</Advice>
      </Empty>
    );
  const sections = plans.map(({ id, title, state, isHeldUp, autonomy, requester, createdAt, thread, tasks }) => {
    const closed = tasks.filter((task) => task.state === "done" || task.state === "dropped").length;
    const actions = maySteer && (state === "waiting" || state === "going") && (
      <>
        {state === "waiting" && (
          <ActionButton
            action="tasks.beginPlan"
            input={{ id }}
            size="xs"
            confirm={`Its tasks are done with your rights, and reported in ${thread.name}.`}
          >
            Begin the plan
          </ActionButton>
        )}
        <ActionButton
          action="tasks.dropPlan"
          input={{ id }}
          size="xs"
          confirm="Its open tasks are dropped, and the work on them stops."
        >
          Drop the plan
        </ActionButton>
      </>
    );
    return (
      <Section
        key={id}
        title={title}
        badge={
          isHeldUp ? (
            <StateBadge state="held up" color="yellow" />
          ) : (
            <StateBadge state={state} color={state === "going" ? "blue" : undefined} />
          )
        }
        actions={actions}
        description={
          <Text>
            For {requester} in <IdLink id={thread.id}>{thread.name}</IdLink>, <Time at={createdAt} />.{" "}
            {autonomy === "start" ? "Each task starts by itself." : "Each task is offered there first."}
          </Text>
        }
      >
        <Progress
          value={(100 * closed) / Math.max(tasks.length, 1)}
          size="sm"
          aria-label={`${closed} of ${tasks.length} closed`}
        />
        {tasks.map((task, index) => (
          <Group key={task.id} gap="xs" wrap="nowrap" align="baseline">
            <Text c="dimmed">{index + 1}.</Text>
            <Text component="div" flex={1} miw={0}>
              {task.sessionId ? <IdLink id={task.sessionId}>{task.title}</IdLink> : task.title}
              <Text span c="dimmed">
                {" "}
                · {task.doer ?? "for a person"}
                {task.isCheckpoint && " · checkpoint"}
              </Text>
            </Text>
            {task.state === "open" && task.sessionId ? (
              <StateBadge state="not finished" color="yellow" />
            ) : (
              <StateBadge state={task.state} color={task.state === "open" ? "gray" : undefined} />
            )}
          </Group>
        ))}
      </Section>
    );
  });
  return (
    <>
      {sections}
      <More cut={openCut} which="latest open plans" />
      <More cut={closedCut} which="latest closed plans" />
    </>
  );
}
