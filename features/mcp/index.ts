import type { Feature } from "../../workers/feature/feature.ts";
import { mcpOperations } from "./operations.ts";

/** Offers the tools of MCP servers to Sessions. */
export const mcp = {
  operations: { mcp: mcpOperations },
} satisfies Feature;
