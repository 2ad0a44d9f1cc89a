"use client";

import { Alert, Button, type ButtonProps, Group, Modal, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { sending } from "@/ui/index.ts";
import { FieldInput, FieldRows } from "./field-input.tsx";
import { type Field, settled, type Values, valueAt, withValue } from "./values.ts";

export type Sent = { ok: true } | { ok: false; message: string };

export type FormProps = {
  fields: Field[];
  initial?: Values;
  intro?: ReactNode;
  submit?: string;
  onSubmit: (values: Values) => Promise<Sent>;
};

/** A field that nobody touched keeps its value exactly, and a refusal keeps what was typed. */
export function Form(props: FormProps & { onClose: () => void }) {
  const { fields, intro, submit = "Save", onSubmit, onClose } = props;
  const [initial] = useState(props.initial ?? {});
  const [typed, setTyped] = useState<Values>({});
  const [refusal, setRefusal] = useState<string>();
  const [isBusy, setBusy] = useState(false);

  async function send() {
    setBusy(true);
    const touched = fields.filter(({ key }) => key in typed);
    const sent = await onSubmit(
      touched.reduce((all, each) => withValue(all, each.key, settled(each, typed[each.key])), initial),
    );
    setBusy(false);
    if (sent.ok) onClose();
    else setRefusal(sent.message);
  }

  return (
    <form onSubmit={sending(send)}>
      <Stack>
        {intro && <Text c="dimmed">{intro}</Text>}
        <FieldRows>
          {fields.map((field) => (
            <FieldInput
              key={field.key}
              field={field}
              value={typed[field.key] ?? valueAt(initial, field.key)}
              onChange={(value) => setTyped((earlier) => ({ ...earlier, [field.key]: value }))}
            />
          ))}
        </FieldRows>
        {refusal && (
          <Alert color="red" style={{ whiteSpace: "pre-wrap" }}>
            {refusal}
          </Alert>
        )}
        <Group gap="xs" justify="flex-end">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" loading={isBusy}>
            {submit}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

export type DialogProps = { title: string; label?: ReactNode; button?: ButtonProps };

export const SMALL: ButtonProps = { variant: "default", size: "xs" };

type Content = { children: (close: () => void) => ReactNode };

/** A button that opens a dialog, whose content begins afresh each time. */
export function Dialog({ title, label, button, children }: DialogProps & Content) {
  const [isOpen, { open, close }] = useDisclosure();
  return (
    <>
      <Button {...button} onClick={open} aria-label={label ? title : undefined}>
        {label ?? title}
      </Button>
      <Modal opened={isOpen} onClose={close} title={title} size="lg" closeOnClickOutside={false} keepMounted={false}>
        {children(close)}
      </Modal>
    </>
  );
}

export function FormDialog({ title, label, button, ...form }: DialogProps & FormProps) {
  return <Dialog {...{ title, label, button }}>{(close) => <Form {...form} onClose={close} />}</Dialog>;
}
