import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { alertAdmins } from "../../core/alerts/alerts.ts";
import type { Environment } from "../../core/config/settings.ts";
import { hashOf } from "../../core/hash.ts";
import { namesOf, type Place } from "../../core/places/places.ts";
import { messageOf } from "../../core/plugins/calls.ts";
import type { OutsideTool } from "../../core/plugins/tools.ts";
import type { Services } from "../../core/services.ts";
import { clip } from "../../core/text.ts";
import { MINUTE_MS, SECOND_MS } from "../../core/time.ts";
import { mcpRulesSchema } from "../../policies/mcp.ts";
import { matchesName } from "../../policies/patterns.ts";
import { readMcpConfig } from "./config.ts";
import { McpServer } from "./server.ts";

/** Counted from Heddle's start. After that no Session waits for a server's list of tools. */
const FIRST_WAIT_MS = 15 * SECOND_MS;
const MAX_NAME_LENGTH = 64;

/** Nothing is started or contacted yet. */
export const mcpServers = (env: Environment, home: string): [string, McpServer][] =>
  [...readMcpConfig(env)].map(([name, config]) => [name, new McpServer(config, join(home, "mcp", name))]);

/** In the letters and length that every model's API takes. A hash keeps a changed name apart from others. */
export function mcpToolName(server: string, tool: string): string {
  const name = `mcp_${server}_${tool}`;
  const fitted = name.replace(/[^\w-]/g, "_");
  return fitted === name && name.length <= MAX_NAME_LENGTH
    ? name
    : `${fitted.slice(0, MAX_NAME_LENGTH - 7)}_${hashOf(tool).slice(0, 6)}`;
}

/** Connects in the background, so that a server that is down or hangs holds up nothing. Returns what stops them. */
export function startMcp(services: Services, servers: [string, McpServer][]): () => Promise<unknown> {
  const { log, redact } = services;
  const faults = new Map<string, string>();
  let isStopping = false;

  async function connect([name, server]: [string, McpServer]): Promise<void> {
    try {
      await server.open();
      faults.delete(name);
    } catch (error) {
      if (isStopping) return;
      const evidence = redact(messageOf(error));
      faults.set(name, evidence);
      const alert = { key: `mcp:${name}`, title: `The MCP server ${name} cannot be reached`, evidence };
      await alertAdmins(services, alert).catch((err: unknown) => log.warn({ err }, "Could not raise an Alert"));
    }
  }

  for (const [name, server] of servers) {
    const first = Promise.race([connect([name, server]), sleep(FIRST_WAIT_MS, undefined, { ref: false })]);
    services.toolSources.push({
      prefix: `mcp_${name.toLowerCase()}_`,
      list: (place) => first.then(() => toolsIn(services, name, server, place)),
      server: {
        name,
        state: () => ({ isOpen: !!server.latest?.isOpen, fault: faults.get(name), tools: server.latest?.tools ?? [] }),
        connect: () => connect([name, server]),
      },
    });
  }
  const again = setInterval(() => void Promise.all(servers.map(connect)), MINUTE_MS);

  return () => {
    isStopping = true;
    clearInterval(again);
    return Promise.all(servers.map(([, server]) => server.close()));
  };
}

/** What a server says of its own tools, such as that one only reads, is not believed. */
function toolsIn({ live }: Services, name: string, server: McpServer, place: Place): OutsideTool[] {
  const rules = Object.entries(live.policy.mcp).find(([each]) => each === name)?.[1] ?? mcpRulesSchema.parse({});
  const isAllowed = rules.place
    ? matchesName(rules.place, namesOf(place))
    : place.visibility !== "public" && !place.hasOutsiders;
  const offered = isAllowed ? (server.latest?.tools ?? []).filter((tool) => matchesName(rules.tools, [tool.name])) : [];
  return offered.map((tool) => ({
    name: mcpToolName(name, tool.name),
    description: clip(tool.description ?? tool.name, 1000),
    parameters: tool.inputSchema,
    readOnly: matchesName(rules.read ?? [], [tool.name]),
    timeoutMs: rules.timeout_seconds * SECOND_MS,
    run: (args, { signal }) => server.call(tool.name, args, signal),
  }));
}
