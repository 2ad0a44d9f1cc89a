"use client";

import { Alert, Button, type ButtonProps, Group, Modal, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { perform } from "@/server/perform.ts";
import type { ActionName, Data, Input, Outcome } from "@/server/types.ts";
import { endTrouble, findTrouble, showTrouble } from "./contact.tsx";
import { sending } from "./form.ts";
import { useBase } from "./use-base.ts";

type Refused = Extract<Outcome, { ok: false }>;

async function unanswered(): Promise<Refused> {
  const trouble = await findTrouble();
  if (trouble === "away")
    return { ok: false, kind: "failed", message: "Heddle did not answer. Look whether it was done, and try again." };
  showTrouble(trouble);
  return { ok: false, kind: "forbidden", message: "Nothing was done, since you are no longer signed in." };
}

const showRefusal = (message: string) => notifications.show({ message, color: "red", autoClose: 10_000 });

type After<Name extends ActionName> = {
  /** A page to go to on success. */
  goTo?: string;
  onDone?: (result: Data<Name>) => void;
};

type Options<Name extends ActionName> = After<Name> & {
  /** The caller shows `refusal` itself. */
  inline?: boolean;
  /** For one that only checks or previews: nothing is shown, and the page is not refreshed. */
  quiet?: boolean;
};

export function useAction<Name extends ActionName>(name: Name, options: Options<Name> = {}) {
  const router = useRouter();
  const [isBusy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState<Refused>();
  // A conflict's refresh takes a form away if its subject has gone, which would look like a save.
  const conflict = useRef<string>(undefined);
  useEffect(() => {
    return () => {
      if (conflict.current) showRefusal(`Yours was not saved. ${conflict.current}`);
    };
  }, []);

  async function run(input?: Input<Name>): Promise<Outcome<Data<Name>>> {
    setBusy(true);
    const outcome = (await perform(name, input).catch(unanswered)) as Outcome<Data<Name>>;
    setBusy(false);
    setRefusal(outcome.ok ? undefined : outcome);
    conflict.current = options.inline && !outcome.ok && outcome.kind === "conflict" ? outcome.message : undefined;
    if (outcome.ok) endTrouble();
    if (outcome.ok) options.onDone?.(outcome.result);
    if (options.quiet) return outcome;
    if (!outcome.ok && outcome.kind === "conflict") router.refresh();
    if (outcome.ok) {
      if (outcome.said) notifications.show({ message: outcome.said, color: "green" });
      if (options.goTo) router.push(options.goTo);
      else router.refresh();
    } else if (!options.inline) showRefusal(outcome.message);
    return outcome;
  }
  return { run, isBusy, refusal };
}

type ButtonOf<Name extends ActionName> = ButtonProps &
  After<Name> & { action: Name; input?: Input<Name>; confirm?: string; type?: "reset"; "aria-label"?: string };

export function ActionButton<Name extends ActionName>(props: ButtonOf<Name>) {
  const { action, input, confirm, goTo, onDone, ...button } = props;
  const { run, isBusy } = useAction(action, { goTo, onDone });
  const [isAsking, { open, close }] = useDisclosure();
  // The page may refresh behind the question, and the answer is to what was asked.
  const [asked, setAsked] = useState(input);
  function ask() {
    setAsked(input);
    open();
  }
  const act = () => void run(confirm ? asked : input).then(close);
  const variant = button.color ? "light" : "default";
  return (
    <>
      <Button variant={variant} {...button} loading={isBusy && !confirm} onClick={confirm ? ask : act} />
      {confirm && (
        <Modal opened={isAsking} onClose={close} title="Are you sure?" centered>
          <Text>{confirm}</Text>
          <Group justify="flex-end" gap="xs" mt="md">
            <Button variant="default" onClick={close} data-autofocus>
              Cancel
            </Button>
            <Button color={button.color} loading={isBusy} onClick={act}>
              {button.children}
            </Button>
          </Group>
        </Modal>
      )}
    </>
  );
}

type FormOf<Name extends ActionName> = After<Name> & {
  action: Name;
  /** Sent beside the form's named fields. */
  input?: Partial<Input<Name>>;
  /** The revision of what is edited, as the page shows it. The fields that are not changed must follow it. */
  base?: string;
  submit: string;
  /** Empties the fields on success. */
  reset?: boolean;
  /** More buttons. */
  beside?: ReactNode;
  children?: ReactNode;
};

/** A refusal is shown in the form, which keeps what was typed. */
export function ActionForm<Name extends ActionName>(props: FormOf<Name>) {
  const { action, input, base, submit, reset, beside, children, ...after } = props;
  const { run, isBusy } = useAction(action, { ...after, inline: true });
  const [refusal, setRefusal] = useState<Refused>();
  const overBase = useBase(base);

  async function send(form: HTMLFormElement) {
    const typed = Object.fromEntries(new FormData(form));
    const outcome = await overBase((base) => run({ ...input, base, ...typed } as Input<Name>));
    setRefusal(outcome.ok ? undefined : outcome);
    if (outcome.ok && reset) form.reset();
  }

  return (
    <form method="post" onSubmit={sending(send)}>
      <Stack gap="sm">
        {children}
        {refusal && (
          <Alert color="red" style={{ whiteSpace: "pre-wrap" }}>
            {refusal.message}
          </Alert>
        )}
        <Group gap="xs">
          <Button type="submit" loading={isBusy}>
            {submit}
          </Button>
          {beside}
        </Group>
      </Stack>
    </form>
  );
}
