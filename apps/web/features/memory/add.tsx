"use client";

import { FormDialog } from "@/features/forms/dialog.tsx";
import { field } from "@/features/forms/values.ts";
import type { Data, Input } from "@/server/types.ts";
import { useAction } from "@/ui/index.ts";
import { FILING } from "./edit.tsx";

const KINDS = { fact: "A fact, which Heddle draws on", rule: "A rule, which Heddle follows" };

export function AddMemory({ places, place }: { places: Data<"memory.places">; place?: string }) {
  const { run } = useAction("memory.add", { inline: true });
  const help = "Whoever can read there can be told it.";
  const placeId = places.find(({ value }) => value === place || places.length === 1)?.value;
  return (
    <FormDialog
      title="Add a Memory"
      submit="Add"
      fields={[
        field.long("text", "Text", { required: true }),
        field.select("placeId", "Repository or chat", {
          options: places,
          placeholder: "Choose one",
          required: true,
          help,
        }),
        field.select("kind", "Kind", { options: KINDS }),
        ...FILING,
      ]}
      initial={{ kind: "fact", topic: "", importance: 4, placeId }}
      onSubmit={(values) => run(values as Input<"memory.add">)}
    />
  );
}
