"use client";

import { Button, Group, Menu, SegmentedControl, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { useEffect, useRef, useState } from "react";
import type { Data, Input } from "@/server/types.ts";
import { Editor } from "@/ui/editor.tsx";
import { Empty, useAction } from "@/ui/index.ts";
import { Changes, EditorLayout } from "./changes.tsx";
import { type Change, type ChangeList, Choices } from "./choices.tsx";
import { Replay } from "./replay.tsx";
import { useDraft } from "./use-draft.ts";

/** The forms and the YAML are two views of one draft, which the server reads and changes. */
export function PolicyEditor({ policy }: { policy: Data<"policy.get"> }) {
  const draft = useDraft("policy", policy);
  const [view, setView] = useState("Forms");
  const [note, setNote] = useState("");
  const [read, setRead] = useState<Data<"policy.draft">>(policy);
  const lastRead = useRef(read);
  const reading = useAction("policy.draft", { quiet: true, onDone: (now) => setRead((lastRead.current = now)) });
  const saving = useAction("policy.save", { inline: true, onDone: () => setNote("") });
  const { written, problems } = draft.isChanged ? read : policy;

  // Each change from a form is made to the outcome of the one before, and a save waits for them all.
  const source = useRef(draft.source);
  const changing = useRef<Promise<unknown>>(Promise.resolve());
  const check = useDebouncedCallback(() => {
    if (read.source !== source.current) void reading.run({ source: source.current });
  }, 250);
  useEffect(() => {
    source.current = draft.source;
    check();
  }, [draft.source, check]);

  function inTurn(editOf: (source: string) => Omit<Input<"policy.draft">, "source">) {
    const done = changing.current.then(async () => {
      const sent = source.current;
      const outcome = await reading.run({ source: sent, ...editOf(sent) });
      if (!outcome.ok) notifications.show({ message: outcome.message, color: "red" });
      // The draft may have been discarded or replaced meanwhile.
      else if (source.current === sent) draft.write((source.current = outcome.result.source));
      return outcome;
    });
    changing.current = done;
    return done;
  }
  const change: Change = (path, value) => inTurn(() => ({ changes: [{ path, value }] }));
  const startFrom = (preset: Input<"policy.draft">["preset"]) => inTurn(() => ({ preset }));
  const changeList: ChangeList = (key, edit) =>
    inTurn((text) => {
      const items = (text === lastRead.current.source ? lastRead.current.written : written)?.[key];
      return { changes: [{ path: [key], value: edit(Array.isArray(items) ? items : []) }] };
    });

  async function save() {
    await changing.current;
    return saving.run({ source: source.current, base: draft.base.version, note });
  }

  const side = (
    <Changes
      {...{ draft, problems, save }}
      merge="policy.merge"
      idle="What you change shows here, to try on past Events before you save it."
    >
      <Replay source={draft.source} disabled={problems.length > 0} />
      <TextInput
        label="Note for the history"
        placeholder="Why it changes"
        maxLength={500}
        value={note}
        onChange={({ currentTarget }) => setNote(currentTarget.value)}
      />
    </Changes>
  );

  return (
    <EditorLayout isChanged={draft.isChanged} side={side}>
      <Group justify="space-between">
        <SegmentedControl aria-label="View" data={["Forms", "YAML"]} value={view} onChange={setView} />
        <Menu position="bottom-end" width={320}>
          <Menu.Target>
            <Button variant="default">Start from a preset</Button>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Label>
              It replaces rules, grants, spaces, budgets and limits. Admins, prices and the rest stay. Nothing is saved
              yet.
            </Menu.Label>
            {policy.presets.map((preset) => (
              <Menu.Item key={preset.name} onClick={() => void startFrom(preset.name)}>
                <b>{preset.name}</b>. {preset.purpose}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      </Group>
      {view === "YAML" ? (
        <Editor label="The policy" language="yaml" value={draft.source} onChange={draft.write} problems={problems} />
      ) : written ? (
        <Choices {...{ policy, written, problems, change, changeList }} />
      ) : (
        <Empty title="The YAML cannot be read">Mend it under YAML, and the forms come back.</Empty>
      )}
    </EditorLayout>
  );
}
