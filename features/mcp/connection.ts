import { mkdirSync } from "node:fs";
import { extractWWWAuthenticateParams } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  type CallToolResult,
  type ContentBlock,
  ErrorCode,
  McpError,
  PaginatedResultSchema,
  type Tool,
  ToolListChangedNotificationSchema,
  ToolSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { causeOf, NoAnswerError, within } from "../../core/plugins/calls.ts";
import { oneLine } from "../../core/text.ts";
import { HOUR_MS, MINUTE_MS } from "../../core/time.ts";
import type { ServerConfig } from "./config.ts";
import { ExpiredError, mustSignIn, NotDoneError, SignInError, WHERE } from "./errors.ts";

/** Long enough for `npx` to fetch the server first. */
const CONNECT_MS = MINUTE_MS;
const MAX_TOOLS = 1000;
export type Connection = {
  isOpen: boolean;
  tools: Tool[];
  call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<string>;
  /** Asks for its tools again. */
  list(): Promise<void>;
  /** Lets the calls that are under way end first. */
  close(): Promise<void>;
};

/** `folder` is where a command runs by default: many servers read any `.env` that they find in theirs. */
export async function connect(config: ServerConfig, folder: string, stopping: AbortSignal): Promise<Connection> {
  const client = new Client({ name: "heddle", version: "1" });
  const transport = transportOf(config, folder);
  let lastWords = "";
  if (transport instanceof StdioClientTransport)
    transport.stderr?.on("data", (chunk: Buffer) => (lastWords = (lastWords + chunk.toString()).slice(-500)));

  const calls = new Set<Promise<unknown>>();
  const connection: Connection = {
    isOpen: true,
    tools: [],
    async call(name, args, signal) {
      const calling = client.callTool({ name, arguments: args }, undefined, { signal, timeout: HOUR_MS });
      calls.add(calling);
      const result = await calling
        .finally(() => calls.delete(calling))
        .catch((error: unknown) => {
          if (error instanceof NotDoneError) throw error;
          // Any other `McpError` is the server's own answer.
          if (signal.aborted || (error instanceof McpError && error.code !== Number(ErrorCode.ConnectionClosed)))
            throw error;
          const status = error instanceof StreamableHTTPError ? error.code : undefined;
          if (status === 400 || status === 404) connection.isOpen = false;
          if (status === 404) throw new ExpiredError("its MCP server has ended the connection");
          const isRefusal = status !== undefined && status >= 400 && status < 500;
          throw new (isRefusal ? Error : NoAnswerError)(
            `its MCP server ${isRefusal ? "refused it" : "did not answer"} (${causeOf(error)})`,
          );
        });
      return textOf(result as CallToolResult);
    },
    list: async () => void (connection.tools = await listTools(client)),
    close: () => Promise.allSettled(calls).then(() => client.close()),
  };
  client.onclose = () => (connection.isOpen = false);
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => connection.list());

  try {
    await within(CONNECT_MS, stopping, async () => {
      await client.connect(transport);
      await connection.list();
    });
    return connection;
  } catch (error) {
    await client.close();
    if (error instanceof NotDoneError) throw error;
    if (error instanceof StreamableHTTPError && [-1, 404, 405].includes(error.code ?? 0))
      throw new Error("It does not speak MCP over Streamable HTTP at this address, which most often ends in /mcp.");
    throw new Error([causeOf(error), oneLine(lastWords, 500)].filter(Boolean).join(". It said: "));
  }
}

/** A command gets the SDK's few harmless variables, such as `PATH` and `HOME`, and those that its entry gives. */
function transportOf(config: ServerConfig, folder: string) {
  if ("url" in config)
    return new StreamableHTTPClientTransport(new URL(config.url), {
      requestInit: { headers: config.headers },
      fetch: signedIn(config),
    });
  if (!config.cwd) mkdirSync(folder, { recursive: true });
  return new StdioClientTransport({ ...config, cwd: config.cwd ?? folder, stderr: "pipe" });
}

/** The SDK follows no redirect to another origin, so credentials go to the server alone. */
const signedIn =
  ({ tokens, isStored }: Extract<ServerConfig, { url: string }>) =>
  async (url: string | URL, init?: RequestInit): Promise<Response> => {
    function send(token?: string) {
      const headers = new Headers(init?.headers);
      if (token) headers.set("authorization", `Bearer ${token}`);
      return fetch(url, { ...init, headers });
    }
    const token = await tokens?.();
    let response = await send(token);
    // The stream of the server's own news is optional, and some refuse it whatever the token.
    if (init?.method !== "POST") return response;
    if (response.status === 401 && tokens) {
      await response.body?.cancel();
      response = await send(await tokens(token));
    }
    const { error, scope = "that it needs" } = extractWWWAuthenticateParams(response);
    const lacksScope = tokens && response.status === 403 && error === "insufficient_scope";
    if (response.status !== 401 && !lacksScope) return response;
    await response.body?.cancel();
    if (lacksScope)
      throw new NotDoneError(`Its sign-in lacks the scope ${oneLine(scope, 200)}. An admin can add that ${WHERE}.`);
    if (tokens) throw mustSignIn("It refuses its sign-in");
    throw new SignInError(
      isStored
        ? `It wants other credentials (401). An admin must change them ${WHERE}.`
        : `It wants other credentials (401). Mend its headers in HEDDLE_MCP_CONFIG or, for OAuth, add it ${WHERE}.`,
    );
  };

/** The SDK's own reading would lose all of a server's tools for one schema that is out of order. */
const listed = ToolSchema.omit({ outputSchema: true }).extend({ inputSchema: z.looseObject({}).catch({}) });
const listing = PaginatedResultSchema.extend({ tools: z.array(z.unknown()) });

async function listTools(client: Client): Promise<Tool[]> {
  const tools: Tool[] = [];
  let cursor: string | undefined;
  do {
    const known = tools.length;
    const page = await client.request({ method: "tools/list", params: { cursor } }, listing);
    tools.push(...page.tools.flatMap((tool) => (listed.safeParse(tool).data as Tool | undefined) ?? []));
    cursor = tools.length > known ? page.nextCursor : undefined;
  } while (cursor && tools.length < MAX_TOOLS);
  // Some servers list them in a new order each time, and a model's cache of the prompt holds only for one.
  tools.sort((one, other) => one.name.localeCompare(other.name, "en"));
  return tools.filter(({ execution }) => execution?.taskSupport !== "required");
}

function textOf({ content, structuredContent, isError }: CallToolResult): string {
  const text = content.map(showBlock).join("\n") || (structuredContent ? JSON.stringify(structuredContent) : "");
  if (isError) throw new Error(text);
  return text;
}

function showBlock(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return `${block.name}: ${block.uri}`;
  if (block.type !== "resource") return `(${block.mimeType}, which cannot be shown)`;
  return "text" in block.resource ? block.resource.text : `(${block.resource.uri}, which cannot be shown)`;
}
