import { z } from "zod";
import { refusePlainHttp } from "../../core/addresses.ts";
import { Refusal } from "../../policies/refusal.ts";
import { action, type Call } from "../../workers/feature/operation.ts";
import { readMcpConfig } from "./config.ts";
import { entrySchema, revisionOf, serverName, toEntered } from "./entered.ts";
import { toListed, trial } from "./listed.ts";
import { closeAlertsOf } from "./record.ts";
import { serversOf } from "./servers.ts";
import {
  auditServer,
  changeStored,
  type Entered,
  findRow,
  lockStored,
  openRow,
  readStored,
  secretsOf,
} from "./stored.ts";

const MAX_SERVERS = 100;

/** Why it could not be used, if it could not. OAuth is tried as far as that takes no person. */
async function faultOf(call: Call, name: string, entered: Entered): Promise<string | undefined> {
  if (entered.signIn !== "none") await refusePlainHttp(entered.url);
  if (entered.signIn !== "oauth") {
    const { fault, isRefused } = await trial(toListed(call, name, { entered }), call.settings.home);
    if (!isRefused) return fault;
    return entered.signIn === "none" ? "It wants a sign-in. Choose OAuth or a header." : "It refuses this header.";
  }
  if (entered.signInServer) await refusePlainHttp(entered.signInServer);
  const { discover, reasonOf } = await import("./oauth.ts");
  return discover(entered).then(() => undefined, reasonOf);
}

export const save = action(
  {
    api: { route: "PUT /mcp/servers/:name", scope: "admin", summary: "Add or change a remote MCP server, if it works" },
    input: entrySchema,
    returns: z.object({
      name: z.string(),
      needsSignIn: z.boolean().describe("An admin has yet to sign in to it, in the console."),
    }),
    says: ({ name, needsSignIn }) => (needsSignIn ? `${name} is saved. Next, sign in to it.` : `${name} is saved.`),
  },
  async (call, entry) => {
    const { services, caller, env } = call;
    const { name } = entry;
    const inFile = serversOf(services)?.file.servers ?? readMcpConfig(env);
    if ([...inFile.keys()].some((each) => each.toLowerCase() === name))
      throw new Refusal("conflict", `HEDDLE_MCP_CONFIG has a server named ${name}. Choose another name.`);
    const taken = new Refusal("conflict", `There is already an MCP server ${name}. Choose another name.`);
    const before = await readStored(call, name);
    if (before && entry.isNew) throw taken;
    const entered = toEntered(entry, before?.entered);
    services.conceal(`mcp trial ${name}`, secretsOf({ entered }));
    const fault = await faultOf(call, name, entered);
    if (fault) throw new Refusal("invalid", services.redact(`Nothing was saved. ${fault}`));

    let needsSignIn = entered.signIn === "oauth";
    await changeStored(call, name, async (stored, db) => {
      if (stored && entry.isNew) throw taken;
      if (entry.base && entry.base !== (stored && revisionOf(stored.entered)))
        throw new Refusal("conflict", `${name} was changed meanwhile, so nothing was saved.`);
      if ((await db.mcpServer.count({ where: { name: { not: name } } })) >= MAX_SERVERS)
        throw new Refusal("conflict", `There are ${MAX_SERVERS} MCP servers, which is the most. Remove one first.`);
      await auditServer(db, name, stored ? "changed" : "added", caller.actor);
      if (stored?.entered.url !== entered.url)
        await db.mcpServer.updateMany({ where: { name }, data: { tools: "[]" } });
      const issuer = entry.clientSecret ? undefined : stored?.issuer;
      // A sign-in holds only for the settings that it was made under.
      const kept = JSON.stringify(stored?.entered) === JSON.stringify(entered) ? stored : undefined;
      needsSignIn &&= !kept?.grant;
      return { ...kept, entered, issuer };
    });
    await serversOf(services)?.sync();
    return { name, needsSignIn };
  },
);

export const remove = action(
  {
    api: { route: "DELETE /mcp/servers/:name", scope: "admin", summary: "Remove a remote MCP server and its sign-in" },
    input: z.object({ name: serverName }),
    returns: z.object({ name: z.string() }),
    says: ({ name }) => `${name} is removed.`,
  },
  async (call, { name }) => {
    const { services, caller } = call;
    const stored = await services.store.transaction(async ({ db }) => {
      await lockStored(db);
      const row = await findRow(db, name);
      if (!row)
        throw new Refusal("not_found", `No MCP server ${name} was added here. One in the file is removed there.`);
      await db.mcpServer.deleteMany({ where: { name } });
      await auditServer(db, name, "removed", caller.actor);
      return openRow(call, row);
    });
    await serversOf(services)?.sync();
    await closeAlertsOf(services, name);
    if (stored?.grant) {
      const { revoke } = await import("./oauth.ts");
      const failed = (err: unknown) => services.log.warn({ err }, "Could not have an MCP server's tokens revoked");
      await revoke(stored.entered, stored.grant).catch(failed);
    }
    return { name };
  },
);
