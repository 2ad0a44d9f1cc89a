import { attempt } from "../../core/health/check.ts";
import type { Feature } from "../../workers/feature/feature.ts";
import { readMcpConfig } from "./config.ts";
import { mcpOperations } from "./operations.ts";
import { mcpServers, startMcp } from "./servers.ts";

/** Offers the tools of MCP servers to Sessions. */
export const mcp = {
  operations: { mcp: mcpOperations },
  serve({ services, env, settings }) {
    const servers = mcpServers(env, settings.home);
    let stop: (() => Promise<unknown>) | undefined;
    return { start: () => void (stop = startMcp(services, servers)), close: async () => stop?.() };
  },
  cli: { "Connect people and programs:": { mcp: () => import("./cli.ts") } },
  doctor: { names: ["HEDDLE_MCP_CONFIG"], settings: (env) => attempt("mcp", () => readMcpConfig(env) && []) },
} satisfies Feature;
