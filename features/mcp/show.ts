import { z } from "zod";
import { messageOf } from "../../core/plugins/calls.ts";
import type { Services } from "../../core/services.ts";
import { oneLine } from "../../core/text.ts";
import { matchesName } from "../../policies/patterns.ts";
import { revisionOf, showEntered } from "./entered.ts";
import { SignInError } from "./errors.ts";
import type { Listed } from "./listed.ts";
import type { McpServer } from "./server.ts";
import { awaitsFirstSignIn } from "./stored.ts";
import { mcpToolName, rolesWith, rulesOf } from "./tools.ts";

const text = z.string().optional();

export const serverSchema = z.object({
  name: z.string(),
  source: z.enum(["file", "console"]),
  entered: z
    .object({
      url: z.string(),
      signIn: z.enum(["none", "header", "oauth"]),
      header: text,
      clientId: text,
      scope: text,
      signInServer: text,
    })
    .optional()
    .describe("What was entered in the console, without its secrets."),
  revision: text.describe("Changes whenever `entered` does."),
  signedInBy: text,
  state: z.enum(["connected", "connecting", "unreachable", "not_signed_in", "refused", "hidden"]),
  fault: text,
  failure: text.describe("Why the latest try to sign in did not work."),
  tools: z.array(
    z.object({
      name: z.string(),
      description: z.string(),
      isOffered: z.boolean(),
      onlyReads: z.boolean(),
      roles: z.array(z.string()),
    }),
  ),
});

type Shown = z.input<typeof serverSchema>;

function stateOf({ stored }: Listed, server?: McpServer): Pick<Shown, "state" | "fault"> {
  if (!server) return { state: "hidden", fault: "HEDDLE_MCP_CONFIG has a server of this name, which is used instead." };
  if (awaitsFirstSignIn(stored)) return { state: "not_signed_in" };
  if (!server.fault) return { state: server.isFresh ? "connected" : "connecting" };
  return { state: server.fault instanceof SignInError ? "refused" : "unreachable", fault: messageOf(server.fault) };
}

export function showServer({ live, redact }: Services, listed: Listed & { server?: McpServer }): Shown {
  const { name, isStored, stored, server } = listed;
  const rules = rulesOf(live.policy, name);
  return {
    name,
    source: isStored ? "console" : "file",
    entered: stored && showEntered(stored.entered),
    revision: stored && revisionOf(stored.entered),
    signedInBy: stored?.grant?.by,
    failure: stored?.failure,
    ...stateOf(listed, server),
    tools: (server?.tools ?? []).map((tool) => ({
      name: tool.name,
      description: oneLine(redact(tool.description ?? ""), 200),
      isOffered: matchesName(rules.tools, [tool.name]),
      onlyReads: matchesName(rules.read ?? [], [tool.name]),
      roles: rolesWith(live, name, [mcpToolName(name, tool.name)]),
    })),
  };
}
