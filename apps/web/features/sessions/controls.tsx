"use client";

import { Compose } from "@/features/work/compose.tsx";
import type { Data } from "@/server/types.ts";
import { ActionButton, useAction } from "@/ui/index.ts";

const BUTTONS = [
  { control: "resume", children: "Resume" },
  { control: "pause", children: "Pause" },
  { control: "retry", children: "Retry" },
  { control: "handBack", children: "Hand back" },
  {
    control: "takeOver",
    children: "Take over",
    confirm: "Heddle will stop, push what it has, and post its branch and notes in the Thread for you.",
  },
  {
    control: "stop",
    children: "Stop",
    color: "red",
    confirm: "It ends at once, with its children. Whoever asked is told, and its open Approvals are withdrawn.",
  },
] as const;

export function Controls({ id, controls }: { id: string; controls: Data<"sessions.get">["controls"] }) {
  return BUTTONS.filter(({ control }) => controls.includes(control)).map(({ control, ...button }) => (
    <ActionButton key={control} action={`sessions.${control}`} input={{ id }} {...button} />
  ));
}

export function Steer({ id, isLive, where }: { id: string; isLive: boolean; where?: string }) {
  const { run, isBusy, refusal } = useAction("sessions.steer", { inline: true });
  return (
    <Compose
      label="Message to this Session"
      placeholder={isLive ? "Add to its task, correct it, or answer its question" : "Ask for more, and it reopens"}
      hint={`It may repeat your words in ${where ?? "its Thread"}, where it reports.`}
      submit={isLive ? "Steer" : "Reopen"}
      send={(text, key) => run({ id, text, key })}
      {...{ isBusy, refusal }}
    />
  );
}
