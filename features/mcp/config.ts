import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { z } from "zod";
import { type Environment, SettingError } from "../../core/config/settings.ts";
import { messageOf } from "../../core/plugins/calls.ts";
import { parseDocumentAs } from "../../policies/document.ts";
import { byServer } from "../../policies/mcp.ts";
import type { TokenSource } from "./tokens.ts";

export type ServerConfig =
  | { command: string; args: string[]; env: Record<string, string>; cwd?: string }
  | { url: string; headers: Record<string, string>; tokens?: TokenSource; isStored?: boolean };

/** The form that MCP servers' own instructions give. Other programs' fields in it are passed over. */
function fileSchema(env: Environment) {
  const text = z.union([z.string(), z.number(), z.boolean()]).transform((given, context) =>
    String(given).replace(/\$\{(\w+)\}/g, (_, name: string) => {
      if (!env[name]) context.addIssue(`${name} is not set`);
      return env[name] ?? "";
    }),
  );
  const header = text
    .transform((value) => value.replaceAll("\u00a0", " ").trim())
    .refine((value) => /^[\t -~\u00a1-\u00ff]*$/.test(value), "it holds a line break, or a letter that no header can");
  const server = z
    .object({
      type: z
        .string()
        .refine((type) => type !== "sse", "sse is not supported: give the server's Streamable HTTP address")
        .optional(),
      disabled: z.boolean().optional(),
      command: text.optional(),
      args: z.array(text).default([]),
      env: z.record(z.string(), text).default({}),
      cwd: text.optional(),
      url: text.pipe(z.url({ protocol: /^https?$/, error: "write an http or https address" })).optional(),
      headers: z.record(z.string(), header).default({}),
    })
    .refine(({ command, url }) => !command !== !url, "give either a `command` or a `url`");
  return z.object({ mcpServers: byServer(server) });
}

/** Editors let such JSON have lines of comment, and instructions put it in a fence. Each line keeps its number. */
function withoutNotes(source: string): string {
  const bare = source.replace(/^[ \t\uFEFF]*(?:\/\/|```).*/gm, "");
  return bare.trimStart().startsWith("{") ? bare : source;
}

const pathOf = (env: Environment) => env.HEDDLE_MCP_CONFIG?.trim();

/** A command runs on this machine, so only whoever has its files can name one. Throws a `SettingError`. */
export function readMcpConfig(env: Environment): Map<string, ServerConfig> {
  const path = pathOf(env);
  if (!path) return new Map();
  try {
    const { mcpServers } = parseDocumentAs(fileSchema(env), withoutNotes(readFileSync(path, "utf8")));
    const enabled = Object.entries(mcpServers).filter(([, { disabled }]) => !disabled);
    return new Map(
      enabled.map(([name, { url, headers, command = "", args, env, cwd }]) => [
        name,
        url ? { url, headers } : { command, args, env, cwd },
      ]),
    );
  } catch (error) {
    throw new SettingError(`HEDDLE_MCP_CONFIG names ${path}, which cannot be used:\n${messageOf(error)}`);
  }
}

/** The file's last good servers, and what is wrong with it now. Throws a `SettingError` if it is wrong at first. */
export function followMcpConfig(env: Environment) {
  const path = pathOf(env);
  let [seen, taken]: (string | undefined)[] = [];
  const file = {
    servers: readMcpConfig(env),
    fault: undefined as string | undefined,
    /** Says whether it read the file again. It waits to see the same text twice, so as not to catch an editor halfway. */
    async look(): Promise<boolean> {
      if (!path) return false;
      const [before, text] = [seen, await readFile(path, "utf8").catch(messageOf)];
      seen = text;
      if (text !== before || text === taken) return false;
      taken = text;
      try {
        Object.assign(file, { servers: readMcpConfig(env), fault: undefined });
      } catch (error) {
        file.fault = messageOf(error);
      }
      return true;
    },
  };
  return file;
}
