"use client";

import { Alert, Button, Checkbox, Group, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { useRouter } from "next/navigation";
import { type ComponentType, type ReactNode, useState } from "react";
import type { Data, Input } from "@/server/types.ts";
import { ActionButton, Section, StateBadge, sending, useAction } from "@/ui/index.ts";
import { useBase } from "@/ui/use-base.ts";
import { useTyped } from "../forms/saved-input.tsx";

export type Connection = Data<"connections.list">["model"];

type Props = {
  connection: Connection;
  /** What to say while it is on. */
  summary?: ReactNode;
  /** An easier way than the fields, offered first. */
  shortcut?: ReactNode;
  /** The steps that lead to the fields' values. */
  children?: ReactNode;
  /** In place of the plain list of fields. */
  Form?: ComponentType<FieldsProps>;
};

export function ConnectionCard({ connection, summary, shortcut, children, Form = Fields }: Props) {
  const { name, title, description, version, state, isOn, isStored, isEnvironments, fault } = connection;
  // The version at which its form was opened or first typed in. The form stays, whatever is saved meanwhile.
  const [openedAt, setOpenedAt] = useState<number>();
  const [isOpen, open] = [openedAt !== undefined, () => setOpenedAt(openedAt ?? version)];
  const [test, router] = [useAction("connections.test"), useRouter()];
  const isNew = !isOn && !isStored;
  const isNeeded = isNew && name === "model";
  const isAsked = isOpen || isNeeded;
  const actions = (
    <>
      {isOn && (
        <Button
          variant="default"
          size="xs"
          loading={test.isBusy}
          onClick={() => void test.run({ name }).then(() => router.refresh())}
        >
          Test
        </Button>
      )}
      {!isEnvironments && !isAsked && (
        <Button variant="default" size="xs" onClick={open}>
          {isNew ? (shortcut ? "I have an App" : "Connect") : "Change"}
        </Button>
      )}
      {isStored && (
        <ActionButton
          action="connections.remove"
          input={{ name, base: version }}
          confirm={`Heddle stops using ${title} at once, and forgets the secrets that were saved for it.`}
          color="red"
          size="xs"
        >
          Remove
        </ActionButton>
      )}
    </>
  );
  return (
    <Section title={title} badge={<StateBadge state={state} />} description={description} actions={actions}>
      {fault && <Alert color="red">{fault}</Alert>}
      {isOn && (!isAsked || version !== openedAt) && summary}
      {isEnvironments && <Text c="dimmed">The environment sets this, so change it there.</Text>}
      {isNew && !isAsked && !isEnvironments && shortcut}
      {isAsked && children}
      {isAsked && (
        <div onInput={open}>
          <Form connection={connection} canClose={!isNeeded} close={() => setOpenedAt(undefined)} />
        </div>
      )}
    </Section>
  );
}

export type FieldsProps = { connection: Connection; canClose: boolean; close: () => void };

/** `advice` follows word of a conflict. */
export function useSaving({ connection: { name, version }, close }: FieldsProps, advice?: string) {
  const { run, isBusy } = useAction("connections.save", { inline: true, onDone: close });
  const [refusal, setRefusal] = useState<string>();
  const overBase = useBase(version, advice);
  async function send(typed: Omit<Input<"connections.save">, "name" | "base">) {
    const outcome = await overBase((base) => run({ ...typed, name, base }));
    setRefusal(outcome.ok ? undefined : outcome.message);
  }
  return { send, isBusy, refusal };
}

function Fields(props: FieldsProps) {
  const { send, ...saving } = useSaving(props);

  function save(element: HTMLFormElement) {
    const form = new FormData(element);
    const values = Object.fromEntries(form) as Record<string, string>;
    void send({ values, forget: form.getAll("forget") as string[] });
  }

  return (
    <form method="post" onSubmit={sending(save)}>
      <Stack gap="sm">
        {props.connection.fields.map((field) => (
          <Field key={field.setting} {...field} />
        ))}
        <Ending {...props} {...saving} />
      </Stack>
    </form>
  );
}

type EndingProps = Omit<FieldsProps, "connection"> & { refusal?: string; isBusy: boolean };

export function Ending({ refusal, isBusy, canClose, close }: EndingProps) {
  return (
    <>
      {refusal && <Alert color="red">{refusal}</Alert>}
      <Group gap="xs">
        <Button type="submit" loading={isBusy}>
          Test and save
        </Button>
        {canClose && (
          <Button variant="default" onClick={close}>
            Cancel
          </Button>
        )}
      </Group>
    </>
  );
}

export function Field(field: Connection["fields"][number]) {
  const { setting, label, hint, example, isSecret, isSet, isFixed, value } = field;
  const isKept = isSecret && isSet;
  const shared = {
    name: setting,
    label,
    description: hint ? `${hint} (${setting})` : setting,
    placeholder: isFixed ? "The environment decides this" : isKept ? "Saved. Leave it blank to keep it" : example,
    ...useTyped(value),
    disabled: isFixed,
    spellCheck: false,
    autoComplete: isSecret ? "new-password" : "off",
  };
  return (
    <Stack gap={6}>
      {field.isLong ? (
        <Textarea {...shared} rows={3} />
      ) : (
        <TextInput {...shared} type={isSecret ? "password" : "text"} />
      )}
      {isKept && field.isOptional && !isFixed && (
        <Checkbox name="forget" value={setting} size="xs" label="Forget the saved one" />
      )}
    </Stack>
  );
}
