import { messageOf } from "../../core/plugins/calls.ts";
import { createRedact } from "../../core/secrets/redact.ts";
import type { Json } from "../../core/terminal/command.ts";
import { type Command } from "../../core/terminal/command.ts";
import { report, table } from "../../core/terminal/output.ts";
import { showProgress } from "../../core/terminal/progress.ts";
import { oneLine } from "../../core/text.ts";
import type { Terminal } from "../../workers/feature/terminal.ts";
import { mcpServers, mcpToolName } from "./servers.ts";

export function register(program: Command, terminal: Terminal): void {
  program
    .command("mcp")
    .description("list the tools of the MCP servers in HEDDLE_MCP_CONFIG")
    .json()
    .examples("heddle mcp", "HEDDLE_MCP_CONFIG=draft.json heddle mcp --json")
    .action((options: Json) => list(terminal, options));
}

async function list(terminal: Terminal, options: Json): Promise<void> {
  const { env, settings } = await terminal.loadSettings();
  const servers = mcpServers(env, settings.home);
  showProgress("Connecting…");
  const found = await Promise.all(
    servers.map(async ([server, each]) => {
      try {
        const tools = (await each.open()).tools.map(({ name, description = "" }) => ({
          name: mcpToolName(server, name),
          description,
        }));
        return { server, tools, error: null };
      } catch (error) {
        return { server, tools: [], error: createRedact(env)(messageOf(error)) };
      } finally {
        await each.close();
      }
    }),
  );
  showProgress("");
  const texts = found.map(({ server, tools, error }) =>
    error === null
      ? table([[`TOOLS OF ${server}`, ""], ...tools.map(({ name, description }) => [name, oneLine(description, 70)])])
      : `${server} cannot be reached: ${error}`,
  );
  report(options, found, texts.join("\n\n") || "There are no MCP servers. Set HEDDLE_MCP_CONFIG (docs/extending.md).");
  if (found.some(({ error }) => error !== null)) process.exitCode = 1;
}
