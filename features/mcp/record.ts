import { alertAdmins, closeAlerts } from "../../core/alerts/alerts.ts";
import { messageOf } from "../../core/plugins/calls.ts";
import { redactAll } from "../../core/secrets/redact.ts";
import type { Services } from "../../core/services.ts";
import { SignInError } from "./errors.ts";
import type { Listed } from "./listed.ts";
import type { McpServer } from "./server.ts";
import { awaitsFirstSignIn } from "./stored.ts";

const FILE_KEY = "mcp-file";

const keysOf = (name: string) => ({ down: `mcp:${name}`, signIn: `mcp-sign-in:${name}` });

export const closeAlertsOf = ({ store }: Pick<Services, "store">, name: string): Promise<void> =>
  store.transaction((tx) => closeAlerts(tx, Object.values(keysOf(name))));

export function recordFile(services: Services, fault?: string): Promise<void> {
  if (!fault) return services.store.transaction((tx) => closeAlerts(tx, [FILE_KEY]));
  const [title, done] = ["The file of MCP servers has a mistake", "Kept the servers that it listed before."];
  return alertAdmins(services, { key: FILE_KEY, title, evidence: services.redact(fault), done });
}

/** Keeps a server's Alerts true, and its tools for a process that starts while it is down. It never fails. */
export function recorderOf(services: Services, { name, isStored, stored }: Listed) {
  const { store, redact, log } = services;
  let wasWell = false;
  let kept: string | undefined;

  async function record({ fault, tools }: McpServer): Promise<void> {
    if (fault) {
      wasWell = false;
      if (awaitsFirstSignIn(stored)) return;
      const [key, what] =
        fault instanceof SignInError
          ? [keysOf(name).signIn, "does not let Heddle in"]
          : [keysOf(name).down, "cannot be reached"];
      return alertAdmins(services, {
        key,
        title: `The MCP server ${name} ${what}`,
        evidence: redact(messageOf(fault)),
      });
    }
    // Only on a change, or this process would keep closing what another keeps finding.
    if (!wasWell) await closeAlertsOf(services, name);
    wasWell = true;
    const listed = isStored ? JSON.stringify(redactAll(tools, redact)) : undefined;
    if (listed !== kept) await store.db.mcpServer.updateMany({ where: { name }, data: { tools: listed } });
    kept = listed;
  }
  return (server: McpServer) =>
    record(server).catch((err: unknown) => log.warn({ err }, "Could not record the state of an MCP server"));
}
