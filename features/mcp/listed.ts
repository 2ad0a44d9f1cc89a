import { join } from "node:path";
import { messageOf } from "../../core/plugins/calls.ts";
import type { ServerConfig } from "./config.ts";
import { SignInError, WHERE } from "./errors.ts";
import { McpServer } from "./server.ts";
import { type Keeper, openRow, type Stored } from "./stored.ts";
import { tokenSource } from "./tokens.ts";

/** A server of the file or of the console. While `identity` stays the same, so does its connection. */
export type Listed = { name: string; config: ServerConfig; identity: string; isStored: boolean; stored?: Stored };

export const listedInFile = (servers: Map<string, ServerConfig>): Listed[] =>
  [...servers].map(([name, config]) => ({ name, config, identity: JSON.stringify(config), isStored: false }));

const unreadable = () =>
  Promise.reject(new SignInError(`It was saved under another secret key. An admin must enter it again ${WHERE}.`));

export function toListed(keeper: Keeper, name: string, stored?: Stored): Listed {
  // Its fault comes before any request, so the address is never used.
  const { entered = { url: "about:blank", signIn: "none" } as const, grant } = stored ?? {};
  const headers = entered.signIn === "header" ? { [entered.header]: entered.value } : {};
  const tokens = entered.signIn === "oauth" ? tokenSource(keeper, name, grant?.id) : undefined;
  const config = { url: entered.url, headers, tokens: stored ? tokens : unreadable, isStored: true };
  return { name, config, identity: JSON.stringify([entered, grant?.id]), isStored: true, stored };
}

export async function listedInStore(keeper: Keeper): Promise<Listed[]> {
  const rows = await keeper.services.store.db.mcpServer.findMany({ omit: { tools: true }, orderBy: { name: "asc" } });
  return rows.map((row) => toListed(keeper, row.name, openRow(keeper, row)));
}

export const folderOf = (home: string, name: string) => join(home, "mcp", name);

/** Connects just long enough to see its tools, or why it cannot. */
export async function trial({ name, config }: Listed, home: string) {
  const server = new McpServer(config, folderOf(home, name));
  await server.check();
  await server.close();
  const { tools, fault } = server;
  return { tools, fault: fault ? messageOf(fault) : undefined, isRefused: fault instanceof SignInError };
}
