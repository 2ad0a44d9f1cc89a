import { hashOf } from "../../core/hash.ts";
import { namesOf, type Place } from "../../core/places/places.ts";
import type { OutsideTool } from "../../core/plugins/tools.ts";
import type { Live } from "../../core/services.ts";
import { clip } from "../../core/text.ts";
import { SECOND_MS } from "../../core/time.ts";
import { mcpRulesSchema } from "../../policies/mcp.ts";
import { matchesName } from "../../policies/patterns.ts";
import type { Role } from "../../policies/role.ts";
import type { Policy } from "../../policies/schema.ts";
import type { McpServer } from "./server.ts";

const MAX_NAME_LENGTH = 64;

/** In the letters and length that every model's API takes. A hash keeps a changed name apart from others. */
export function mcpToolName(server: string, tool: string): string {
  const name = `mcp_${server}_${tool}`;
  const fitted = name.replace(/[^\w-]/g, "_");
  return fitted === name && name.length <= MAX_NAME_LENGTH
    ? name
    : `${fitted.slice(0, MAX_NAME_LENGTH - 7)}_${hashOf(tool).slice(0, 6)}`;
}

export const prefixOf = (server: string) => `mcp_${server.toLowerCase()}_`;

export const rulesOf = ({ mcp }: Policy, name: string) =>
  Object.entries(mcp).find(([each]) => each === name)?.[1] ?? mcpRulesSchema.parse({});

/** Whether the policy leaves a server to this Role, or names only others. */
export const mayHave = (policy: Policy, name: string, role: Role): boolean =>
  rulesOf(policy, name).roles?.includes(role.name) ?? true;

/** With the tools that the policy gives it, so that a built-in Role need not be edited, and goes on being upgraded. */
export function withGivenTools({ mcp }: Policy, role: Role): Role {
  const given = Object.entries(mcp).filter(([, { roles }]) => roles?.includes(role.name));
  return { ...role, tools: [...role.tools, ...given.map(([name]) => `${prefixOf(name)}*`)] };
}

/** The names of the Roles that have any of these tools of a server. */
export const rolesWith = ({ policy, roles }: Live, server: string, tools: string[]): string[] =>
  [...roles.values()]
    .filter((role) => mayHave(policy, server, role) && matchesName(withGivenTools(policy, role).tools, tools))
    .map((role) => role.name);

type Callable = Pick<McpServer, "tools" | "call">;

/** What a server says of its own tools, such as that one only reads, is not believed. */
export function toolsIn(policy: Policy, name: string, server: Callable, place: Place): OutsideTool[] {
  const rules = rulesOf(policy, name);
  const isAllowed = rules.place
    ? matchesName(rules.place, namesOf(place))
    : place.visibility !== "public" && !place.hasOutsiders;
  const offered = isAllowed ? server.tools.filter((tool) => matchesName(rules.tools, [tool.name])) : [];
  return offered.map((tool) => ({
    name: mcpToolName(name, tool.name),
    description: clip(tool.description ?? tool.name, 1000),
    parameters: tool.inputSchema,
    readOnly: matchesName(rules.read ?? [], [tool.name]),
    timeoutMs: rules.timeout_seconds * SECOND_MS,
    run: (args, { signal }) => server.call(tool.name, args, signal),
  }));
}
