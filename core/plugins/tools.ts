import type { Tool } from "heddle/plugin";
import { z } from "zod";
import type { Role } from "../../policies/role.ts";
import type { Place } from "../places/places.ts";
import { MINUTE_MS } from "../time.ts";

/** A plugin's tool or an MCP server's, under the name that Roles and policies know. */
export type OutsideTool = Tool & {
  name: string;
  timeoutMs: number;
  /** Absent where the tool checks its own arguments. */
  schema?: z.ZodType;
};

/** Every name of its tools starts with `prefix`. Listing never fails, and never waits long. */
export type ToolSource = { prefix: string; list(place: Place, role: Role): Promise<OutsideTool[]> };

/** Whether any tool with this prefix could be on the Role's list. */
export const couldHave = (role: Role, prefix: string): boolean =>
  role.tools
    .map((pattern) => pattern.toLowerCase().split("*")[0] ?? "")
    .some((stem) => stem.startsWith(prefix) || prefix.startsWith(stem));

/** No built-in tool will ever have it, so an upgrade takes no plugin's name. */
export const PLUGIN_PREFIX = "plugin_";

export const toOutsideTool = (name: string, tool: Tool): OutsideTool => ({
  name: PLUGIN_PREFIX + name,
  description: tool.description,
  parameters: tool.parameters,
  readOnly: tool.readOnly,
  timeoutMs: MINUTE_MS,
  schema: z.fromJSONSchema(tool.parameters),
  run: (args, call) => tool.run(args, call),
});
