"use client";

import { Dialog, Form } from "@/features/forms/dialog.tsx";
import { field } from "@/features/forms/values.ts";
import type { Input } from "@/server/types.ts";
import { useAction } from "@/ui/index.ts";
import { useBase } from "@/ui/use-base.ts";
import type { Memory } from "./summary.tsx";

const IMPORTANCE = ["1: trivial", "2", "3", "4", "5: vital"].map((label, index) => ({ value: `${index + 1}`, label }));

export const FILING = [
  field.text("topic", "Topic", { half: true, none: "" }),
  field.select("importance", "Importance", { options: IMPORTANCE, half: true }),
];

const RULE = { help: "Heddle follows these exact words, as your instruction.", required: true };

function EditForm({ memory, close }: { memory: Memory; close: () => void }) {
  const { kind, quote, text, topic, importance } = memory;
  const { run } = useAction("memory.edit", { inline: true });
  const overBase = useBase(memory.id);
  return (
    <Form
      fields={[
        kind === "rule" ? field.long("text", "Rule", RULE) : field.long("text", "Text", { required: true }),
        ...FILING,
      ]}
      initial={{ text: quote ?? text, topic, importance }}
      onSubmit={(values) => overBase((id) => run({ ...values, id } as Input<"memory.edit">))}
      onClose={close}
    />
  );
}

export function EditMemory({ memory }: { memory: Memory }) {
  return (
    <Dialog title="Edit this Memory" label="Edit" button={{ variant: "default" }}>
      {(close) => <EditForm memory={memory} close={close} />}
    </Dialog>
  );
}
