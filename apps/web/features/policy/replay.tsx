import { Alert, Button, Group, NativeSelect, Paper, Stack, Text } from "@mantine/core";
import { useState } from "react";
import type { Data } from "@/server/types.ts";
import { counted } from "@/ui/figures.ts";
import { Caption, IdLink, StateBadge, useAction } from "@/ui/index.ts";

const SPANS = [
  { value: "7", label: "The last week" },
  { value: "30", label: "The last 30 days" },
  { value: "3650", label: "All Events" },
];

const LIMIT = 20_000;

type Result = Data<"policy.replay">;

function Outcome({ events, changed, changes, trustUnknown }: Result) {
  if (events === 0) return <Text c="dimmed">There are no Events from that time to replay.</Text>;
  const of = `${events === LIMIT ? "the latest " : ""}${counted(events, "Event")}`;
  return (
    <Stack gap="xs">
      <Text fw={600}>
        {changed === 0 ? "None" : changed.toLocaleString("en")} of {of} would have gone differently.
      </Text>
      {changes.map(({ from, to, count, examples }) => (
        <Paper key={JSON.stringify([from, to])} withBorder p="xs">
          <Group gap={6}>
            <Text fw={600}>{counted(count, "Event")}</Text>
            {from.outcome === to.outcome ? (
              "still"
            ) : (
              <>
                <StateBadge state={from.outcome} /> to
              </>
            )}{" "}
            <StateBadge state={to.outcome} />
          </Group>
          <Caption my={4}>Rule: {from.rule === to.rule ? to.rule : `${from.rule} → ${to.rule}`}</Caption>
          {examples.map(({ id, text }) => (
            <Text key={id} component="div" truncate py={2}>
              <IdLink id={id}>{text}</IdLink>
            </Text>
          ))}
        </Paper>
      ))}
      {trustUnknown > 0 && (
        <Caption>
          The authors of {counted(trustUnknown, "Event")} were never looked up, and are taken as strangers.
        </Caption>
      )}
    </Stack>
  );
}

/** A result is shown only while the draft is the one that gave it. */
export function Replay({ source, disabled }: { source: string; disabled: boolean }) {
  const { run, isBusy, refusal } = useAction("policy.replay", { quiet: true });
  const [days, setDays] = useState("30");
  const [last, setLast] = useState<{ source: string; days: string; result: Result }>();

  async function replay() {
    const since = new Date(Date.now() - Number(days) * 86_400_000).toISOString();
    const outcome = await run({ source, since, limit: LIMIT });
    if (outcome.ok) setLast({ source, days, result: outcome.result });
  }

  return (
    <>
      <Group gap="xs" align="flex-end">
        <NativeSelect
          label="Try it on past Events"
          flex={1}
          data={SPANS}
          value={days}
          onChange={({ currentTarget }) => setDays(currentTarget.value)}
        />
        <Button variant="default" loading={isBusy} disabled={disabled} onClick={() => void replay()}>
          Replay
        </Button>
      </Group>
      {refusal && !disabled && <Alert color="red">{refusal.message}</Alert>}
      {last?.source === source && last.days === days && (
        <div role="status">
          <Outcome {...last.result} />
        </div>
      )}
    </>
  );
}
