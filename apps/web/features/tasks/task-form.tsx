"use client";

import type { Data, Input } from "@/server/types.ts";
import { useAction } from "@/ui/index.ts";
import { Form, FormDialog, FormWindow } from "../forms/dialog.tsx";
import { type Field, field } from "../forms/values.ts";

export type Task = Data<"tasks.board">["tasks"][number];

export const PRIORITIES = [
  { value: "high", label: "Urgent" },
  { value: "normal", label: "To do" },
  { value: "low", label: "Later" },
] as const;

const TASK_FIELDS: Field[] = [
  field.text("title", "What is to be done", { required: true }),
  field.select("priority", "Column", { options: PRIORITIES, half: true }),
  field.text("owner", "Owner", { placeholder: "github:ada", half: true }),
];

export function AddTask({ places, place }: { places: Data<"tasks.board">["places"]; place?: string }) {
  const { run } = useAction("tasks.add", { inline: true });
  const where = field.select("placeId", "Repository or chat", {
    options: places,
    placeholder: "Choose one",
    required: true,
    help: "Whoever can read there can read the task.",
  });
  return (
    <FormDialog
      title="Add a task"
      submit="Add"
      fields={[...TASK_FIELDS, where]}
      initial={{ priority: "normal", placeId: places.length === 1 ? places[0]?.value : place }}
      onSubmit={(values) => run(values as Input<"tasks.add">)}
    />
  );
}

type Props = { task: Task; onClose: () => void };

export function EditTask({ task: { id, title, priority, owner }, onClose }: Props) {
  const { run } = useAction("tasks.edit", { inline: true });
  const seen = { title, priority, owner: owner ?? undefined };
  return (
    <FormWindow onClose={onClose} title="Edit the task">
      <Form
        fields={TASK_FIELDS}
        initial={seen}
        onSubmit={(values) => run({ ...values, id, seen } as Input<"tasks.edit">)}
        onClose={onClose}
      />
    </FormWindow>
  );
}

export function BeginTask({ task: { id, title, place, needsIssue }, onClose }: Props) {
  const { run } = useAction("tasks.begin", { inline: true });
  const help = `Its number in ${place}. Heddle reports there.`;
  const issue = field.whole("issue", "Issue or pull request", { required: true, help });
  return (
    <FormWindow onClose={onClose} title="Have Heddle do it">
      <Form
        intro={`Heddle begins “${title}” with your rights, and reports in ${place}.`}
        fields={needsIssue ? [issue] : []}
        submit="Begin"
        onSubmit={(values) => run({ ...values, id })}
        onClose={onClose}
      />
    </FormWindow>
  );
}
