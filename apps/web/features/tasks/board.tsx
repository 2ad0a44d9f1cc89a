"use client";

import { ActionIcon, Button, Group, Menu, Modal, Paper, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { IconDots } from "@tabler/icons-react";
import { useState } from "react";
import type { Data, Input } from "@/server/types.ts";
import { Caption, IdLink, More, OutLink, ResultBadge, StateBadge, useAction } from "@/ui/index.ts";
import { BeginTask, EditTask, PRIORITIES, type Task } from "./task-form.tsx";

type To = Input<"tasks.move">["to"];
type Move = { to: To | "running"; label: string };
type Steer = { move: (task: Task, to: Move["to"]) => void; edit: (task: Task) => void; drag: (task?: Task) => void };

const LANES = [...PRIORITIES, { value: "running", label: "Under way" }, { value: "closed", label: "Closed" }] as const;

/** Work that is under way can only be ended. */
function movesOf({ lane }: Task): Move[] {
  const lanes = lane === "running" ? [] : PRIORITIES.filter(({ value }) => value !== lane);
  const ends = [
    { to: "done", label: "Mark as done" },
    { to: "dropped", label: "Drop" },
  ] as const;
  return [
    ...(lane !== "running" && lane !== "closed" ? [{ to: "running", label: "Have Heddle do it" } as const] : []),
    ...lanes.map(({ value, label }) => ({ to: value, label: `Move to ${label}` })),
    ...(lane === "closed" ? [] : ends),
  ];
}

function Card({ task, steer }: { task: Task; steer?: Steer }) {
  const { title, url, place, doer, plan, sessionId, lane, state, result } = task;
  return (
    <Paper
      component="article"
      withBorder
      p="xs"
      draggable={steer !== undefined}
      onDragStart={({ dataTransfer }) => {
        dataTransfer.setData("text/plain", title);
        steer?.drag(task);
      }}
      onDragEnd={() => steer?.drag()}
    >
      <Group wrap="nowrap" align="flex-start" gap={2}>
        <Text component="div" flex={1} miw={0} fw={500} lineClamp={5}>
          <OutLink href={url}>{title}</OutLink>
        </Text>
        {steer && (
          <Menu position="bottom-end">
            <Menu.Target>
              <ActionIcon
                variant="subtle"
                color="gray"
                size={24}
                data-task={task.id}
                aria-label={`Move or edit: ${title}`}
              >
                <IconDots size={16} />
              </ActionIcon>
            </Menu.Target>
            <Menu.Dropdown>
              {movesOf(task).map(({ to, label }) => (
                <Menu.Item key={to} onClick={() => steer.move(task, to)}>
                  {label}
                </Menu.Item>
              ))}
              <Menu.Divider />
              <Menu.Item onClick={() => steer.edit(task)}>Edit</Menu.Item>
            </Menu.Dropdown>
          </Menu>
        )}
      </Group>
      <Caption mt={4}>
        {[place, doer, plan && `part of “${plan}”`].filter(Boolean).join(" · ")}
        {sessionId && (
          <>
            {" "}
            · <IdLink id={sessionId}>Session</IdLink>
          </>
        )}
      </Caption>
      {(lane === "closed" || result) && (
        <Group mt={4}>
          {lane !== "closed" && result ? <ResultBadge result={result} /> : <StateBadge state={state} />}
        </Group>
      )}
      {result?.why && (lane !== "closed" || result.tone === "good") && (
        <Text fz="xs" mt={4} lineClamp={4}>
          {result.why}
        </Text>
      )}
    </Paper>
  );
}

export function Board({
  tasks,
  closedCut,
  maySteer,
}: Pick<Data<"tasks.board">, "tasks" | "closedCut"> & { maySteer: boolean }) {
  const moving = useAction("tasks.move");
  const [dragged, drag] = useState<Task>();
  const [edited, edit] = useState<Task>();
  const [stopping, setStopping] = useState<Input<"tasks.move">>();
  const [begun, begin] = useState<Task>();

  /** The menu that opened its dialog has gone, so the focus goes back to the card. */
  function leave({ id }: Task) {
    edit(undefined);
    begin(undefined);
    document.querySelector<HTMLElement>(`[data-task="${id}"]`)?.focus();
  }

  function move(task: Task, to: Move["to"]) {
    if (to === "running") begin(task);
    else if (task.lane === "running") setStopping({ id: task.id, to });
    else void moving.run({ id: task.id, to });
  }

  return (
    <SimpleGrid cols={{ base: 1, xs: 2, md: 3, lg: 5 }} spacing="xs">
      {LANES.map(({ value, label }) => {
        const own = tasks.filter(({ lane }) => lane === value);
        const to = dragged && movesOf(dragged).find(({ to }) => to === (value === "closed" ? "done" : value))?.to;
        return (
          <Stack
            key={value}
            component="section"
            aria-label={label}
            gap={6}
            p={6}
            bdrs="sm"
            mih={{ lg: 320 }}
            bg={
              to
                ? "var(--mantine-primary-color-light)"
                : "light-dark(var(--mantine-color-gray-1), var(--mantine-color-dark-9))"
            }
            onDragOver={(event) => to && event.preventDefault()}
            onDrop={(event) => {
              event.preventDefault();
              if (to) move(dragged, to);
              drag(undefined);
            }}
          >
            <Group gap={6} px={4} h={24}>
              <Title order={2} fz="sm">
                {label}
              </Title>
              {value !== "closed" && <Text c="dimmed">{own.length}</Text>}
            </Group>
            {value === "closed" && <More cut={closedCut} which="latest" />}
            {own.map((task) => (
              <Card key={task.id} task={task} steer={maySteer ? { move, edit, drag } : undefined} />
            ))}
          </Stack>
        );
      })}
      {edited && <EditTask task={tasks.find(({ id }) => id === edited.id) ?? edited} onClose={() => leave(edited)} />}
      {begun && <BeginTask task={begun} onClose={() => leave(begun)} />}
      {stopping && (
        <Modal opened onClose={() => setStopping(undefined)} title="Are you sure?" centered>
          <Text>A Session is at work on this task. Closing it stops that Session.</Text>
          <Group justify="flex-end" gap="xs" mt="md">
            <Button variant="default" onClick={() => setStopping(undefined)}>
              Cancel
            </Button>
            <Button
              color="red"
              loading={moving.isBusy}
              onClick={() => void moving.run(stopping).then(() => setStopping(undefined))}
            >
              Stop and close
            </Button>
          </Group>
        </Modal>
      )}
    </SimpleGrid>
  );
}
