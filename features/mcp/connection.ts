import { mkdirSync } from "node:fs";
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
import { messageOf, NoAnswerError, within } from "../../core/plugins/calls.ts";
import { oneLine } from "../../core/text.ts";
import { HOUR_MS, MINUTE_MS } from "../../core/time.ts";
import type { ServerConfig } from "./config.ts";

/** Long enough for `npx` to fetch the server first. */
const CONNECT_MS = MINUTE_MS;
const MAX_TOOLS = 1000;

export type Connection = {
  isOpen: boolean;
  tools: Tool[];
  call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<string>;
  close(): Promise<void>;
};

/** The server has forgotten this connection, and so has done nothing. */
export class ExpiredError extends Error {}

/** `folder` is where a command runs by default: many servers read any `.env` that they find in theirs. */
export async function connect(config: ServerConfig, folder: string, stopping: AbortSignal): Promise<Connection> {
  const client = new Client({ name: "heddle", version: "1" });
  const transport = transportOf(config, folder);
  let lastWords = "";
  if (transport instanceof StdioClientTransport)
    transport.stderr?.on("data", (chunk: Buffer) => (lastWords = (lastWords + chunk.toString()).slice(-500)));

  const connection: Connection = {
    isOpen: true,
    tools: [],
    async call(name, args, signal) {
      const result = await client
        .callTool({ name, arguments: args }, undefined, { signal, timeout: HOUR_MS })
        .catch((error: unknown) => {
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
    close: () => client.close(),
  };
  client.onclose = () => (connection.isOpen = false);
  client.setNotificationHandler(ToolListChangedNotificationSchema, async () => {
    connection.tools = await listTools(client);
  });

  try {
    await within(CONNECT_MS, stopping, async () => {
      await client.connect(transport);
      connection.tools = await listTools(client);
    });
    return connection;
  } catch (error) {
    await client.close();
    throw new Error([causeOf(error), oneLine(lastWords, 500)].filter(Boolean).join(". It said: "));
  }
}

/** A command gets the SDK's few harmless variables, such as `PATH` and `HOME`, and those that its entry gives. */
function transportOf(config: ServerConfig, folder: string) {
  if ("url" in config)
    return new StreamableHTTPClientTransport(new URL(config.url), { requestInit: { headers: config.headers } });
  if (!config.cwd) mkdirSync(folder, { recursive: true });
  return new StdioClientTransport({ ...config, cwd: config.cwd ?? folder, stderr: "pipe" });
}

const causeOf = (error: unknown): string =>
  oneLine(messageOf((error instanceof Error && error.cause) || error) || messageOf(error), 300);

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
