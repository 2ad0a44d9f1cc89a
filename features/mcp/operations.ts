import { z } from "zod";
import type { Services } from "../../core/services.ts";
import { oneLine } from "../../core/text.ts";
import { mcpRulesSchema } from "../../policies/mcp.ts";
import { matchesName } from "../../policies/patterns.ts";
import { Refusal } from "../../policies/refusal.ts";
import { action, query } from "../../workers/feature/operation.ts";
import { currentPolicy } from "../../workers/operations/reading.ts";
import { mcpToolName } from "./servers.ts";

const serversOf = ({ toolSources }: Services) => toolSources.flatMap(({ server }) => server ?? []);

export const mcpOperations = {
  list: query({ isVerbatim: true }, async ({ services }) => {
    const { version, inForce } = await currentPolicy(services);
    const allRules = new Map(Object.entries(inForce.mcp));
    const servers = serversOf(services).map((server) => {
      const { isOpen, fault, tools } = server.state();
      const rules = allRules.get(server.name) ?? mcpRulesSchema.parse({});
      return {
        name: server.name,
        state: isOpen ? "connected" : fault ? "unreachable" : "connecting",
        fault: isOpen ? undefined : fault,
        rules,
        tools: tools.map(({ name, description = "" }) => ({
          name,
          description: oneLine(description, 200),
          isOffered: matchesName(rules.tools, [name]),
          onlyReads: matchesName(rules.read ?? [], [name]),
          roles: [...services.live.roles.values()]
            .filter((role) => matchesName(role.tools, [mcpToolName(server.name, name)]))
            .map((role) => role.name),
        })),
      };
    });
    return { version, servers };
  }),

  connect: action({ input: z.object({ name: z.string() }) }, async ({ services }, { name }) => {
    const server = serversOf(services).find((each) => each.name === name);
    if (!server) throw new Refusal("not_found", `There is no MCP server ${name}.`);
    await server.connect();
    const { isOpen, fault } = server.state();
    if (!isOpen) throw new Refusal("conflict", `${name} still cannot be reached: ${fault}`);
    return `${name} is connected.`;
  }),
};
