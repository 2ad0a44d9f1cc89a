"use client";

import { Paper, Text } from "@mantine/core";
import { useEffect, useState } from "react";
import { Dialog, Form, SMALL } from "@/features/forms/dialog.tsx";
import { type Field, field, type Values } from "@/features/forms/values.ts";
import type { Data, Input } from "@/server/types.ts";
import { Caption, useAction } from "@/ui/index.ts";
import { useBase } from "@/ui/use-base.ts";
import { KINDS, type Schedule } from "./kinds.ts";

type Places = Data<"schedules.places">;

const REPEATS: Record<Input<"schedules.preview">["repeat"], string> = {
  once: "Once",
  daily: "Every day",
  weekdays: "Every weekday",
  weekly: "Every week",
  fortnightly: "Every two weeks",
  monthly: "Every month",
  cron: "By a cron pattern",
};

const TEXTS: Record<string, string> = { reminder: "What it says", task: "What Heddle is to do" };

function textField(kind: unknown, help?: string): Field[] {
  const label = TEXTS[String(kind)];
  return label ? [field.long("text", label, { required: true, help })] : [];
}

function timeFields({ repeat, timeZone }: Values, repeats: Record<string, string>): Field[] {
  const half = { half: true, required: true };
  const choice = field.select("repeat", "Repeats", { options: repeats, half: true });
  if (repeat === "kept") return [choice];
  const zones = [...new Set([String(timeZone), "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  return [
    choice,
    field.select("timeZone", "Time zone", { options: zones, half: true }),
    ...(repeat === "cron"
      ? [
          field.text("cron", "Pattern", {
            required: true,
            help: "Minute, hour, day, month and weekday, such as 0 9 * * 1.",
          }),
        ]
      : [field.date("day", repeat === "once" ? "Day" : "Starting on", half), field.time("time", "Time", half)]),
  ];
}

const tomorrowAtNine = () => ({ day: new Date(Date.now() + 86_400_000).toLocaleDateString("sv"), time: "09:00" });

type Shown = { times?: string[]; zone?: unknown; fault?: string };

const Times = ({ times, zone, fault }: Shown) => (
  <Paper withBorder p="sm" role="status" aria-label="Next times" mih={104}>
    <Caption>{times ? `Next, in ${String(zone)}` : "Next"}</Caption>
    {times?.map((time) => (
      <Text key={time}>{time}</Text>
    ))}
    {fault && <Text c="var(--mantine-color-error)">{fault}</Text>}
  </Paper>
);

/** The server works the times out, as it will when they are saved. */
function Preview({ values: { kind, repeat, day, time, cron, timeZone } }: { values: Values }) {
  const { run } = useAction("schedules.preview", { quiet: true });
  const input = { kind, repeat, day, time, cron, timeZone } as Input<"schedules.preview">;
  const asked = JSON.stringify(input);
  const [answer, setAnswer] = useState<Shown & { asked: string }>();
  useEffect(() => {
    async function ask() {
      const outcome = await run(input);
      setAnswer({ asked, ...(outcome.ok ? outcome.result : { fault: outcome.message }) });
    }
    const timer = setTimeout(() => void ask(), 200);
    return () => clearTimeout(timer);
  }, [asked]);
  return <Times {...(answer?.asked === asked && answer)} zone={timeZone} />;
}

function AddForm({ places, close }: { places: Places; close: () => void }) {
  const { run } = useAction("schedules.add", { inline: true });
  const [initial] = useState(() => ({
    kind: "reminder",
    repeat: "once",
    placeId: places.length === 1 ? places[0]?.value : undefined,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    ...tomorrowAtNine(),
  }));
  const fields = (values: Values) => [
    field.select("kind", "Kind", { options: KINDS, half: true }),
    field.select("placeId", "Repository or chat", {
      options: places,
      placeholder: "Choose one",
      required: true,
      half: true,
    }),
    ...(places.find(({ value }) => value === values.placeId)?.isRepository
      ? [field.whole("issue", "Issue or pull request", { required: true, help: "Its number. Heddle posts there." })]
      : []),
    ...textField(values.kind),
    ...timeFields(values, REPEATS),
  ];
  return (
    <Form
      {...{ fields, initial }}
      intro="It runs with your rights."
      submit="Add"
      below={(values) => <Preview values={values} />}
      onSubmit={(values) => run(values as Input<"schedules.add">)}
      onClose={close}
    />
  );
}

function EditForm({ schedule, close }: { schedule: Schedule; close: () => void }) {
  const { id, kind, text, cron, timeZone, firings, creator, isOwn } = schedule;
  const { run } = useAction("schedules.edit", { inline: true });
  const overBase = useBase(schedule.version);
  const [usual] = useState(tomorrowAtNine);
  const help = isOwn ? undefined : "If you change these words it becomes yours, and runs with your rights.";
  const save = ({ text, ...when }: Values) =>
    overBase((version) =>
      run({ id, version, text, when: when.repeat === "kept" ? undefined : when } as Input<"schedules.edit">),
    );
  return (
    <Form
      intro={isOwn ? undefined : `${creator} will be told of a change.`}
      fields={(values) => [...textField(kind, help), ...timeFields(values, { kept: "As it does now", ...REPEATS })]}
      initial={{ kind, text, cron: cron ?? undefined, timeZone, repeat: "kept", ...usual }}
      below={(values) =>
        values.repeat === "kept" ? <Times times={firings} zone={timeZone} /> : <Preview values={values} />
      }
      onSubmit={save}
      onClose={close}
    />
  );
}

export const AddSchedule = ({ places }: { places: Places }) => (
  <Dialog title="Add a Schedule">{(close) => <AddForm {...{ places, close }} />}</Dialog>
);

export const EditSchedule = ({ schedule }: { schedule: Schedule }) => (
  <Dialog title="Change this Schedule" label="Change" button={SMALL}>
    {(close) => <EditForm {...{ schedule, close }} />}
  </Dialog>
);
