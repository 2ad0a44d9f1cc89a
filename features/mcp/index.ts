import { attempt } from "../../core/health/check.ts";
import type { Feature } from "../../workers/feature/feature.ts";
import { readMcpConfig } from "./config.ts";
import { mcpOperations } from "./operations.ts";
import { tellRouter } from "./router.ts";
import { Servers } from "./servers.ts";
import { withGivenTools } from "./tools.ts";

/** Offers the tools of MCP servers to Sessions. */
export const mcp = {
  operations: { mcp: mcpOperations },
  serve(host) {
    const servers = new Servers(host);
    return { start: () => servers.start(), close: () => servers.close() };
  },
  tellRouter,
  // Private work leaves no trace outside, whatever its Role is given.
  adjust: async (context) =>
    context.isPrivate ? context : { ...context, role: withGivenTools(context.services.live.policy, context.role) },
  cli: { "Connect people and programs:": { mcp: () => import("./cli.ts") } },
  doctor: { names: ["HEDDLE_MCP_CONFIG"], settings: (env) => attempt("mcp", () => readMcpConfig(env) && []) },
} satisfies Feature;
