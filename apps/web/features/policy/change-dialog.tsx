"use client";

import { useRouter } from "next/navigation";
import { useState } from "react";
import type { Input } from "@/server/types.ts";
import { useAction } from "@/ui/index.ts";
import { Dialog, type DialogProps, Form, type FormProps, type Sent } from "../forms/dialog.tsx";
import type { Values } from "../forms/values.ts";

type Props = Omit<FormProps, "onSubmit"> & {
  /** Of the policy that the page shows. */
  version: number;
  /** What the values come to, or why they cannot be saved. */
  toEdit: (values: Values) => Omit<Input<"policy.change">, "base"> | string;
};

function ChangeForm({ version, toEdit, ...form }: Props & { onClose: () => void }) {
  const router = useRouter();
  const { run } = useAction("policy.change", { inline: true });
  // Once told of a conflict, the admin saves over the version that the page has come to.
  const [base, setBase] = useState<number | undefined>(version);

  async function save(values: Values): Promise<Sent> {
    const edit = toEdit(values);
    if (typeof edit === "string") return { ok: false, message: edit };
    const outcome = await run({ ...edit, base: base ?? version });
    if (outcome.ok || outcome.kind !== "conflict") return outcome;
    setBase(undefined);
    router.refresh();
    return { ok: false, message: `${outcome.message} Cancel to see it, or save again to put yours in its place.` };
  }
  return <Form {...form} onSubmit={save} />;
}

/** A form that saves a part of the policy as a new version. */
export function ChangeDialog({ title, label, button, ...form }: DialogProps & Props) {
  return <Dialog {...{ title, label, button }}>{(close) => <ChangeForm {...form} onClose={close} />}</Dialog>;
}
