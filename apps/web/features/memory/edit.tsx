"use client";

import { Alert, Button, Group, NativeSelect, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { Dialog } from "@/features/forms/dialog.tsx";
import type { Input } from "@/server/types.ts";
import { sending, useAction } from "@/ui/index.ts";
import type { Memory } from "./summary.tsx";

const IMPORTANCE = ["1: trivial", "2", "3", "4", "5: vital"].map((label, index) => ({ value: `${index + 1}`, label }));

function EditForm({ memory, close }: { memory: Memory; close: () => void }) {
  const router = useRouter();
  const [began] = useState(memory);
  const { run, isBusy, refusal } = useAction("memory.edit", { inline: true, onDone: close });
  // Only once the other version has been shown may this one take its place.
  const theirs = memory.id === began.id ? undefined : memory;

  async function save(form: HTMLFormElement) {
    const outcome = await run({ ...Object.fromEntries(new FormData(form)), id: memory.id } as Input<"memory.edit">);
    if (!outcome.ok && outcome.kind === "conflict") router.refresh();
  }

  return (
    <form onSubmit={sending(save)}>
      <Stack gap="sm">
        <Textarea
          name="text"
          label={began.kind === "rule" ? "Rule" : "Text"}
          description={began.kind === "rule" && "Heddle follows these exact words, as your instruction."}
          defaultValue={began.quote ?? began.text}
          required
          autosize
          minRows={3}
          data-autofocus
        />
        <Group grow gap="sm">
          <TextInput name="topic" label="Topic" defaultValue={began.topic} maxLength={100} />
          <NativeSelect name="importance" label="Importance" defaultValue={began.importance} data={IMPORTANCE} />
        </Group>
        {refusal && <Alert color="red">{refusal.message}</Alert>}
        {theirs && (
          <Alert color="yellow" title={`${theirs.author}'s version`}>
            <Text>{theirs.quote ?? theirs.text}</Text>
          </Alert>
        )}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={close}>
            Cancel
          </Button>
          <Button type="submit" loading={isBusy}>
            {theirs ? "Replace their version" : "Save"}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

export function EditMemory({ memory }: { memory: Memory }) {
  return (
    <Dialog title="Edit this Memory" label="Edit" button={{ variant: "default" }}>
      {(close) => <EditForm memory={memory} close={close} />}
    </Dialog>
  );
}
