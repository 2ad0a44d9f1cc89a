import { InvalidArgumentError, Option } from "commander";
import type { Json } from "../../../core/terminal/command.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { readText, withFile } from "../../../core/terminal/files.ts";
import { paragraphs } from "../../../core/text.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { type Connection, readConnection } from "../api/terminal.ts";
import { loadEnvironment, readSettings } from "../settings.ts";
import { askOnce } from "./chat/ask-once.ts";
import { Client } from "./chat/client.ts";
import { Conversation } from "./chat/conversation.ts";

type Options = Json & { url?: string; token?: string; thread?: string; continue?: boolean };

export function register(program: Command): void {
  program
    .command("chat")
    .description("talk to Heddle in the terminal")
    .argument("[question...]", "ask this and exit with the answer; what is piped in is added to it")
    .option("-t, --thread <id>", "go on in this Thread")
    .addOption(new Option("-c, --continue", "go on in your newest Thread").conflicts("thread"))
    .option("--url <url>", "a Heddle on another machine", address)
    .option("--token <token>", "default with --url: HEDDLE_API_TOKEN in the environment")
    .option("--json", "with a question: print each reply as a line of JSON")
    .examples(
      "heddle chat",
      'heddle chat "What changed in acme/api this week?"',
      'git diff | heddle chat "Write a commit message for this"',
      "HEDDLE_API_TOKEN=hdl_… heddle chat --url https://heddle.example.com",
    )
    .action(chat);
}

function address(given: string): string {
  if (!/^https?:\/\/[^?#@]+$/i.test(given) || !URL.canParse(given))
    throw new InvalidArgumentError("Write a URL such as https://heddle.example.com.");
  return given.replace(/(?:\/api\/v1)?\/*$/, "");
}

/** Neither this machine's own token nor that of its `.env` is ever sent to another address. */
async function connect({ url, token }: Options): Promise<Connection> {
  if (url) {
    const given = token ?? process.env.HEDDLE_API_TOKEN;
    if (!given)
      throw new Refusal(
        "invalid",
        "--url needs a token, in HEDDLE_API_TOKEN or --token. `heddle token create` makes one.",
      );
    return { url, token: given.trim() };
  }
  const { home } = readSettings(loadEnvironment());
  const local = await withFile(home, () => readConnection(home));
  if (!local) throw new Refusal("not_found", `Heddle is not running on ${home}. Run \`heddle start\`, or give --url.`);
  return { ...local, token: token?.trim() ?? local.token };
}

async function chat(words: string[], options: Options, command: Command): Promise<void> {
  const isInteractive = words.length === 0 && process.stdin.isTTY;
  if (isInteractive && (options.json || !process.stdout.isTTY))
    command.error("Give a question, or pipe one in, to have the answer as JSON or in a file.");
  const client = new Client(() => connect(options), options.url);
  const [newest] = await client.ownThreads(1);
  if (options.continue && !newest) throw new Refusal("not_found", "You have no Thread to go on in.");
  const threadId = options.continue ? newest?.id : options.thread;
  if (isInteractive) return new Conversation(client).run(threadId);

  const text = paragraphs(words.join(" "), !process.stdin.isTTY && (await readText("-")).trimEnd());
  if (!text.trim()) command.error("There is no question. Give one, or pipe one in.");
  process.exitCode = await askOnce(client, text, threadId, options);
}
