"use client";

import type { Input } from "@/server/types.ts";
import { useAction } from "@/ui/index.ts";
import { FormDialog } from "../forms/dialog.tsx";
import { field } from "../forms/values.ts";

export function NewRole({ tools }: { tools: string[] }) {
  const { run } = useAction("roles.create", { inline: true });
  return (
    <FormDialog
      title="New Role"
      submit="Create"
      initial={{ tier: "strong" }}
      onSubmit={(values) => run(values as Input<"roles.create">)}
      fields={[
        field.text("name", "Name", { placeholder: "security", required: true, half: true }),
        field.select("tier", "Model", { options: ["strong", "fast"], half: true }),
        field.text("description", "What it is for", { help: "The Router picks a Role by this line.", required: true }),
        field.list("tools", "Tools", { options: tools, help: "It can call no others. * stands for anything." }),
        field.long("prompt", "Prompt", { placeholder: "You are the team's security specialist.", required: true }),
      ]}
    />
  );
}
