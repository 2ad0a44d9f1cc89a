"use client";

import type { Data } from "@/server/types.ts";
import { SMALL } from "../forms/dialog.tsx";
import { field } from "../forms/values.ts";
import { ChangeDialog } from "../policy/change-dialog.tsx";

type Props = { forms: Data<"mcp.forms">; name: string; tools: string[] };

export function RulesDialog({ forms: { version, rules, roles }, name, tools: options }: Props) {
  const own = rules[name];
  return (
    <ChangeDialog
      title={`Roles and rules of ${name}`}
      label="Roles and rules"
      button={SMALL}
      version={version}
      initial={{ ...own, tools: own?.tools.join() === "*" ? undefined : own?.tools }}
      toEdit={(value) => ({ changes: [{ path: ["mcp", name], value }], note: `The rules of the MCP server ${name}` })}
      fields={[
        field.list("roles", "Roles that get its tools", {
          options: roles,
          placeholder: "Those that list them, as assistant does",
          help: "Once you name any, no other Role gets them.",
        }),
        field.list("tools", "Tools to offer", {
          options,
          placeholder: "All of them",
          help: "Once you name any, no others are offered. * stands for anything, as in get_*.",
        }),
        field.list("read", "Tools that change nothing", {
          options,
          help: "The rest count as irreversible, and need an Approval.",
        }),
        field.list("place", "Where it may be used", { placeholder: "Wherever neither the public nor guests can read" }),
        field.decimal("timeout_seconds", "Seconds that one call may take"),
      ]}
    />
  );
}
