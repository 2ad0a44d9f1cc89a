import { z } from "zod";
import { names, oneOrMore, patternWithChannel } from "./patterns.ts";

export const SERVER_NAME = /^[a-z][a-z\d-]{0,23}$/i;

export const byServer = <Value>(value: z.ZodType<Value>) =>
  z.record(z.string().regex(SERVER_NAME), value, "name each server with up to 24 letters, digits and hyphens");

/** What a server runs is no part of the policy: an admin of Heddle need not be one of its machine. */
export const mcpRulesSchema = z.strictObject({
  tools: names.prefault("*").describe("The tools that Sessions are offered, by the server's own names for them."),
  read: names.optional().describe("The tools that change nothing. The rest count as irreversible. Default: none."),
  roles: oneOrMore(z.string())
    .optional()
    .describe("The Roles that get those tools, and no others do. Default: the Roles whose `allowed-tools` name them."),
  place: oneOrMore(patternWithChannel)
    .optional()
    .describe(
      "The repositories and chats in which the server may be used. Default: wherever neither the public nor guests can read.",
    ),
  timeout_seconds: z.number().positive().max(600).default(60).describe("How long one call may take."),
});

export const mcpSchema = byServer(mcpRulesSchema).describe("Rules for the MCP servers, by name.");

/** These come and go with their servers, so a policy or a Role may name one that is not there now. */
export const isMcpTool = (name: string): boolean => name.startsWith("mcp_");
