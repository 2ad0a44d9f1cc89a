"use client";

import type { Data } from "@/server/types.ts";
import { SMALL } from "../forms/dialog.tsx";
import { field } from "../forms/values.ts";
import { ChangeDialog } from "../policy/change-dialog.tsx";

export function McpDialog({ version, server }: { version: number; server: Data<"mcp.list">["servers"][number] }) {
  const { name, rules } = server;
  const options = server.tools.map((tool) => tool.name);
  return (
    <ChangeDialog
      title={`Edit the rules of ${name}`}
      label="Edit the rules"
      button={SMALL}
      version={version}
      initial={rules}
      toEdit={(value) => ({ changes: [{ path: ["mcp", name], value }], note: `The rules of the MCP server ${name}` })}
      fields={[
        field.list("tools", "Tools to offer", { options, placeholder: "All of them", help: "* stands for anything." }),
        field.list("read", "Tools that change nothing", {
          options,
          help: "The rest count as irreversible, and need an Approval.",
        }),
        field.list("place", "Where it may be used", { placeholder: "Wherever neither the public nor guests can read" }),
        field.number("timeout_seconds", "Seconds that one call may take"),
      ]}
    />
  );
}
