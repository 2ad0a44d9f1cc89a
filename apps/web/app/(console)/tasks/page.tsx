import { Group } from "@mantine/core";
import { Board } from "@/features/tasks/board.tsx";
import { Plans } from "@/features/tasks/plans.tsx";
import { AddTask } from "@/features/tasks/task-form.tsx";
import { Workflows } from "@/features/tasks/workflows.tsx";
import { Advice } from "@/features/work/advice.tsx";
import type { Data, PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { Filters, LinkButton, Live, More, Nothing, Page } from "@/ui/index.ts";

const VIEWS = { board: "Board", plans: "Plans", workflows: "Workflows" };

function Tasks({
  tasks,
  places,
  place,
  id,
  openCut,
  closedCut,
  maySteer,
}: Data<"tasks.board"> & { maySteer: boolean }) {
  return (
    <>
      <Group justify="space-between" align="flex-end">
        {id ? (
          <LinkButton href="/tasks">Show all</LinkButton>
        ) : (
          <Filters fields={[{ name: "place", label: "Repository or chat", options: places }]} />
        )}
        {maySteer && <AddTask {...{ places, place }} />}
      </Group>
      <More cut={openCut} which="most pressing open tasks" />
      {tasks.length > 0 ? (
        <Board {...{ tasks, closedCut, maySteer }} />
      ) : (
        <Nothing besides="view" title="There are no tasks">
          {maySteer && "Add one here. "}
          <Advice>You can ask Heddle to keep a to-do.</Advice>
        </Nothing>
      )}
    </>
  );
}

export default async function TasksPage({ searchParams }: PageProps) {
  const [heddle, params] = await Promise.all([visit(), searchParams]);
  const view = params.view === "plans" || params.view === "workflows" ? params.view : "board";
  const maySteer = heddle.visitor.level !== "viewer";
  const views = Object.entries(VIEWS).map(([name, label]) => (
    <LinkButton
      key={name}
      href={`/tasks?view=${name}`}
      variant={name === view ? "light" : "default"}
      aria-current={name === view}
    >
      {label}
    </LinkButton>
  ));
  return (
    <Page title="Tasks" description="What is to be done, by people and by Heddle." actions={views}>
      <Live />
      {view === "board" && <Tasks {...(await heddle.tasks.board(params))} maySteer={maySteer} />}
      {view === "plans" && <Plans {...(await heddle.tasks.plans(params))} maySteer={maySteer} />}
      {view === "workflows" && <Workflows {...(await heddle.workflows.board(params))} />}
    </Page>
  );
}
