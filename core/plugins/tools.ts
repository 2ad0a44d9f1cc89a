import type { Tool } from "heddle/plugin";
import { z } from "zod";
import type { Place } from "../places/places.ts";
import { MINUTE_MS } from "../time.ts";

/** A plugin's tool or an MCP server's, under the name that Roles and policies know. */
export type OutsideTool = Tool & {
  name: string;
  timeoutMs: number;
  /** Absent where the tool checks its own arguments. */
  schema?: z.ZodType;
};

/** An MCP server as this process last found it. */
type ServerState = { isOpen: boolean; fault?: string; tools: { name: string; description?: string }[] };

/** Every name of its tools starts with `prefix`. Listing never fails, and never waits long. */
export type ToolSource = {
  prefix: string;
  list(place: Place): Promise<OutsideTool[]>;
  server?: { name: string; state(): ServerState; connect(): Promise<void> };
};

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
