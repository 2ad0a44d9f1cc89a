"use client";

import type { Input } from "@/server/types.ts";
import { useAction } from "@/ui/index.ts";
import { useBase } from "@/ui/use-base.ts";
import { Dialog, type DialogProps, Form, type FormProps, type Sent } from "../forms/dialog.tsx";
import type { Values } from "../forms/values.ts";

type Props = Omit<FormProps, "onSubmit"> & {
  /** Of the policy that the page shows. */
  version: number;
  /** What the values come to, or why they cannot be saved. */
  toEdit: (values: Values) => Omit<Input<"policy.change">, "base"> | string;
};

function ChangeForm({ version, toEdit, ...form }: Props & { onClose: () => void }) {
  const { run } = useAction("policy.change", { inline: true });
  const overBase = useBase(version);

  async function save(values: Values): Promise<Sent> {
    const edit = toEdit(values);
    return typeof edit === "string" ? { ok: false, message: edit } : overBase((base) => run({ ...edit, base }));
  }
  return <Form {...form} onSubmit={save} />;
}

/** A form that saves a part of the policy as a new version. */
export function ChangeDialog({ title, label, button, ...form }: DialogProps & Props) {
  return <Dialog {...{ title, label, button }}>{(close) => <ChangeForm {...form} onClose={close} />}</Dialog>;
}
