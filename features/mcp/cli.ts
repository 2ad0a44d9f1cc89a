import { text as readAll } from "node:stream/consumers";
import { SettingError } from "../../core/config/settings.ts";
import { createRedact, type Redact, redactAll } from "../../core/secrets/redact.ts";
import type { Command, Json } from "../../core/terminal/command.ts";
import { print, report, table } from "../../core/terminal/output.ts";
import { showProgress } from "../../core/terminal/progress.ts";
import { oneLine } from "../../core/text.ts";
import { type Call, told } from "../../workers/feature/operation.ts";
import type { Terminal } from "../../workers/feature/terminal.ts";
import { remove, save } from "./changes.ts";
import { readMcpConfig } from "./config.ts";
import { type Listed, listedInFile, listedInStore, trial } from "./listed.ts";
import { mcpToolName } from "./tools.ts";

type SignIn = { oauth?: boolean; header?: string };

export function register(program: Command, terminal: Terminal): void {
  const mcp = program
    .command("mcp")
    .description("list, add and remove MCP servers")
    .json()
    .examples("heddle mcp", "HEDDLE_MCP_CONFIG=draft.json heddle mcp --json")
    .action((options: Json) => list(terminal, options));
  mcp
    .command("add")
    .description("add a remote server, if it works")
    .argument("<name>")
    .argument("<url>")
    .option("--oauth", "sign in to it with OAuth, in the console")
    .option("--header <name>", "send this header, with the value that standard input gives")
    .examples(
      "heddle mcp add docs https://mcp.example.com/mcp --oauth",
      "heddle mcp add tracker https://mcp.example.com/mcp --header Authorization < token.txt",
    )
    .action((name: string, url: string, options: SignIn) => add(terminal, name, url, options));
  mcp
    .command("remove")
    .description("remove a remote server and its sign-in")
    .argument("<name>")
    .examples("heddle mcp remove docs")
    .action(async (name: string) => print(await terminal.runOnServices(told(remove), { name })));
}

async function add({ runOnServices }: Terminal, name: string, url: string, { oauth, header }: SignIn): Promise<void> {
  if (oauth && header) throw new SettingError("Give either --oauth or --header.");
  if (header && process.stdin.isTTY) console.error("Paste the header's value, then press Enter and Ctrl-D.");
  const value = header && (await readAll(process.stdin));
  const signIn = oauth ? "oauth" : header ? "header" : "none";
  print(
    await runOnServices(async (call: Call) => {
      const said = await told(save)(call, { name, url, signIn, header, value, isNew: true });
      return oauth ? `${said} Open ${call.origin}/settings/mcp` : said;
    }),
  );
}

const tryEach = (servers: Listed[], home: string, redact: Redact) =>
  Promise.all(
    servers.map(async (listed) => {
      const { name: server } = listed;
      const found = await trial(listed, home);
      const tools = found.tools.map(({ name, description = "" }) => ({ name: mcpToolName(server, name), description }));
      return redactAll({ server, tools, error: found.fault ?? null }, redact);
    }),
  );

async function list(terminal: Terminal, options: Json): Promise<void> {
  const { env, settings } = await terminal.loadSettings();
  const inFile = listedInFile(readMcpConfig(env));
  showProgress("Connecting…");
  let leftOut: string | undefined;
  const stored = terminal
    .runOnServices(async (call: Call) => tryEach(await listedInStore(call), settings.home, call.services.redact))
    .catch((error: unknown) => {
      // The file can be tried before Heddle has ever run.
      if (!(error instanceof SettingError)) throw error;
      leftOut = error.message;
      return [];
    });
  const found = (await Promise.all([tryEach(inFile, settings.home, createRedact(env)), stored])).flat();
  showProgress("");
  const texts = found.map(({ server, tools, error }) =>
    error === null
      ? table([[`TOOLS OF ${server}`, ""], ...tools.map(({ name, description }) => [name, oneLine(description, 70)])])
      : `${server} cannot be reached: ${error}`,
  );
  report(options, found, texts.join("\n\n") || "There are no MCP servers. `heddle mcp add` adds one (docs/mcp.md).");
  if (leftOut && !options.json) console.error(`Any that were added in the console are left out. ${leftOut}`);
  if (found.some(({ error }) => error !== null)) process.exitCode = 1;
}
