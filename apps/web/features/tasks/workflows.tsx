import { Group, Paper, Text } from "@mantine/core";
import { Advice } from "@/features/work/advice.tsx";
import type { Data } from "@/server/types.ts";
import { Caption, Code, DataTable, Empty, Facts, IdLink, More, Section, StateBadge, Time } from "@/ui/index.ts";

type Run = Data<"workflows.board">["runs"][number];

const GATES = { checks: "checks must pass", verdict: "gives a verdict", approval: "a person approves" };

const COLOURS = { working: "blue", gated: "yellow", passed: "green", failed: "red", superseded: "gray" } as const;

function Stage({ stage, index, isLive }: { stage: Run["stages"][number]; index: number; isLive: boolean }) {
  const { name, role, gate, goes, state, sessionId } = stage;
  const isCutOff = !isLive && (state === "working" || state === "gated");
  return (
    <Paper withBorder p="xs" flex="1 1 11rem" style={state ? undefined : { borderStyle: "dashed" }}>
      <Group justify="space-between" gap="xs">
        <Text component="div" fw={600}>
          {index + 1}. {sessionId ? <IdLink id={sessionId}>{name}</IdLink> : name}
        </Text>
        {state && <StateBadge state={isCutOff ? "cut off" : state} color={isCutOff ? "gray" : COLOURS[state]} />}
      </Group>
      <Caption>{[role, gate && GATES[gate], goes > 1 && `begun ${goes} times`].filter(Boolean).join(" · ")}</Caption>
    </Paper>
  );
}

function Attempts({ days, made, offered, takenUp }: Data<"workflows.board">["attempts"]) {
  return (
    <Section title="Acting ahead" description={`Fixes that Heddle tried unasked in the last ${days} days.`}>
      {made > 0 ? (
        <Facts facts={{ Tried: made, Offered: offered, "Taken up": takenUp }} />
      ) : (
        <Text c="dimmed">
          None. It tries red CI and new bugs in the repositories that the policy names under “ahead”.
        </Text>
      )}
    </Section>
  );
}

export function Workflows({ runs, cut, workflows, attempts }: Data<"workflows.board">) {
  return (
    <>
      {runs.length === 0 && (
        <Empty title="No workflow has run yet">
          <Advice>Ask Heddle to run one of those below, and watch its stages here.</Advice>
        </Empty>
      )}
      {runs.map(({ id, workflow, state, brief, thread, createdAt, stages }) => (
        <Section
          key={id}
          title={brief || workflow}
          badge={<StateBadge state={state} />}
          description={
            <Text>
              <IdLink id={id}>{workflow}</IdLink> in <IdLink id={thread.id}>{thread.name}</IdLink>, begun{" "}
              <Time at={createdAt} />
            </Text>
          }
        >
          <Group gap="xs" align="stretch">
            {stages.map((stage, index) => (
              <Stage key={stage.name} {...{ stage, index }} isLive={state === "running" || state === "waiting"} />
            ))}
          </Group>
          {stages.map(
            ({ name, finding }) =>
              finding && (
                <Code key={name} maxHeight={160}>
                  {finding}
                </Code>
              ),
          )}
        </Section>
      ))}
      <More cut={cut} which="latest Runs" />
      <DataTable
        rows={workflows}
        columns={[
          {
            title: "Workflow",
            render: ({ name, description }) => (
              <>
                <Text fw={600}>{name}</Text>
                <Text c="dimmed">{description}</Text>
              </>
            ),
          },
          { title: "Stages", render: ({ stages }) => stages.join(" → ") },
          { title: "From", fit: true, wide: true, render: ({ author }) => author ?? "Heddle" },
        ]}
      />
      <Attempts {...attempts} />
    </>
  );
}
