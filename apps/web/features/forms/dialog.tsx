"use client";

import { Alert, Box, Button, type ButtonProps, Group, Modal, Stack, Text } from "@mantine/core";
import { Fragment, type ReactNode, useState } from "react";
import { sending } from "@/ui/index.ts";
import { FieldInput, FieldRows } from "./field-input.tsx";
import { type Field, listOf, numberIn, settled, type Values, valueAt, withValue } from "./values.ts";

export type Sent = { ok: true } | { ok: false; message: string };

export type FormProps = {
  /** They may depend on what has been chosen so far. */
  fields: Field[] | ((values: Values) => Field[]);
  /** Shows what the values come to. */
  below?: (values: Values) => ReactNode;
  initial?: Values;
  intro?: ReactNode;
  submit?: string;
  onSubmit: (values: Values) => Promise<Sent>;
};

/** A field that was not touched follows `initial`, and so keeps what others save meanwhile. A refusal keeps what was typed. */
export function Form(props: FormProps & { onClose: () => void }) {
  const { fields: given, below, initial = {}, intro, submit = "Save", onSubmit, onClose } = props;
  const [began] = useState(initial);
  const [typed, setTyped] = useState<Values>({});
  const [refusal, setRefusal] = useState<string>();
  const [isBusy, setBusy] = useState(false);

  const values = { ...initial, ...typed };
  const fields = typeof given === "function" ? given(values) : given;
  const touched = fields.filter(({ key }) => key in typed);
  const shown = (values: Values, { key }: Field) => listOf(valueAt(values, key)).join(", ") || "nothing";
  const overtaken = isBusy ? [] : touched.filter((each) => shown(initial, each) !== shown(began, each));

  async function send() {
    const unread = touched.find((each) => typeof numberIn(each, typed[each.key]) === "string");
    if (unread) return setRefusal(`Nothing was saved. Mend “${unread.label}” first.`);
    setBusy(true);
    const sent = await onSubmit(
      touched.reduce((all, each) => withValue(all, each.key, settled(each, typed[each.key])), initial),
    );
    if (sent.ok) return onClose();
    setBusy(false);
    setRefusal(sent.message);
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
        {below?.(values)}
        {overtaken.map((each) => (
          <Alert key={each.key} color="yellow" title={`${each.label} has since been saved as`}>
            {shown(initial, each)}
          </Alert>
        ))}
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
            {overtaken.length > 0 ? "Replace their version" : submit}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

export type DialogProps = { title: string; label?: ReactNode; button?: ButtonProps };

export const SMALL: ButtonProps = { variant: "default", size: "xs" };

type Content = { children: (close: () => void) => ReactNode };

type WindowProps = { title: string; isOpen?: boolean; onClose: () => void; children: ReactNode };

/** Once something is typed in it, neither a stray click nor an Escape too many closes it. */
export function FormWindow({ title, isOpen = true, onClose, children }: WindowProps) {
  const [isTyped, setTyped] = useState(false);
  return (
    <Modal
      {...{ title, onClose }}
      opened={isOpen}
      size="lg"
      closeOnClickOutside={false}
      closeOnEscape={!isTyped}
      keepMounted={false}
      onExitTransitionEnd={() => setTyped(false)}
    >
      <Box onInput={() => setTyped(true)}>{children}</Box>
    </Modal>
  );
}

/** A button that opens a dialog, whose content begins afresh each time. */
export function Dialog({ title, label, button, children }: DialogProps & Content) {
  const [isOpen, setOpen] = useState(false);
  const [openings, setOpenings] = useState(0);
  const close = () => setOpen(false);
  function open() {
    setOpenings(openings + 1);
    setOpen(true);
  }
  return (
    <>
      <Button {...button} onClick={open} aria-label={label ? title : undefined}>
        {label ?? title}
      </Button>
      <FormWindow {...{ title, isOpen }} onClose={close}>
        <Fragment key={openings}>{children(close)}</Fragment>
      </FormWindow>
    </>
  );
}

export function FormDialog({ title, label, button, ...form }: DialogProps & FormProps) {
  return <Dialog {...{ title, label, button }}>{(close) => <Form {...form} onClose={close} />}</Dialog>;
}
