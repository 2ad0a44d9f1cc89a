import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, test } from "vitest";
import { acting, underPolicy } from "../support/authority.ts";
import { eventually } from "../support/heddle.ts";
import { listen } from "../support/listen.ts";
import { tool } from "../support/model.ts";
import { ODD_SCHEMAS } from "../support/odd-schemas.ts";
import { createFolder } from "../support/product.ts";
import { startProvider } from "../support/providers.ts";

const tools = [
  ...Object.entries(ODD_SCHEMAS).map(([name, inputSchema]) => ({ name, inputSchema })),
  { name: "no_schema", outputSchema: { type: "object", properties: { a: { $ref: "#/nowhere" } } } },
  { description: "It has no name." },
];

/** Each of its tools answers with its arguments. */
async function startEcho() {
  const { url } = await listen(async (request, response) => {
    const server = new Server({ name: "odd", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }) => ({
      content: [{ type: "text", text: JSON.stringify(params.arguments) }],
    }));
    const transport = new StreamableHTTPServerTransport({});
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  const path = join(createFolder(), "mcp.json");
  writeFileSync(path, JSON.stringify({ mcpServers: { odd: { url } } }));
  return { HEDDLE_MCP_CONFIG: path };
}

test.each(["OpenAI", "Anthropic", "Gemini"])(
  "a Session on %s is offered, and calls, tools with odd schemas",
  async (name) => {
    const model = await startProvider(name);
    const settings = { ...(await startEcho()), ...model.envAt("HEDDLE_STRONG_"), ...model.envAt("HEDDLE_FAST_") };
    const { issue } = await underPolicy({ mcp: { odd: { read: "*" } } }, { visibility: "private" }, settings);
    model.script = acting(tool("mcp_odd_choice_at_root", { by: "id", id: "7" }), tool("mcp_odd_lists", { any: "[1]" }));
    await issue.comment("@heddle try them");
    await eventually(() => issue.answers).toEqual([expect.stringContaining("Told:")]);

    const { text, tools: offered } = model.calls.at(-1);
    expect(text).toContain('{"by":"id","id":7}\n\n{"any":[1]}');
    expect(offered.filter((each) => each.startsWith("mcp_odd_"))).toHaveLength(tools.length - 1);
    expect(model.refused).toEqual([]);
  },
);
