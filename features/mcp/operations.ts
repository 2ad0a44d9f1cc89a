import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { messageOf } from "../../core/plugins/calls.ts";
import { SECOND_MS } from "../../core/time.ts";
import { Refusal } from "../../policies/refusal.ts";
import { byName } from "../../workers/feature/input.ts";
import { action, type Call, query } from "../../workers/feature/operation.ts";
import { currentPolicy } from "../../workers/operations/reading.ts";
import { remove, save } from "./changes.ts";
import { type Servers, serversOf } from "./servers.ts";
import { serverSchema, showServer } from "./show.ts";
import { beginSignIn, callbackAt, finishSignIn } from "./sign-in.ts";
import { rulesOf } from "./tools.ts";

const PATIENCE_MS = 2 * SECOND_MS;

async function inStep({ services }: Call): Promise<Servers> {
  const servers = serversOf(services);
  if (!servers) throw new Refusal("conflict", "Only a running Heddle has connections to MCP servers.");
  await servers.sync();
  return servers;
}

export const mcpOperations = {
  list: query(
    {
      api: { route: "GET /mcp/servers", scope: "admin", summary: "List the MCP servers, with their states and tools" },
      returns: z.object({
        servers: z.array(serverSchema),
        fileFault: z.string().optional().describe("What is wrong with the file, whose last good servers stay."),
      }),
    },
    async (call) => {
      const { running, hidden, file } = await inStep(call);
      // None is called connected on old news. One that has a fault is tried again in its own time.
      const unsure = [...running.values()].filter(({ server }) => !server.fault && !server.isFresh);
      const checks = Promise.all(unsure.map(({ server }) => server.check()));
      await Promise.race([checks, sleep(PATIENCE_MS, undefined, { ref: false })]);
      const servers = [...running.values(), ...hidden].map((each) => showServer(call.services, each));
      return { servers, fileFault: file.fault };
    },
  ),

  /** What the console's forms begin with. The rules are saved again as they were read. */
  forms: query({ isVerbatim: true }, async (call) => {
    const { version, inForce } = await currentPolicy(call.services);
    const names = [...(await inStep(call)).running.keys()];
    return {
      version,
      rules: Object.fromEntries(names.map((name) => [name, rulesOf(inForce, name)])),
      roles: [...call.services.live.roles.keys()],
      callback: callbackAt(call.origin),
    };
  }),

  connect: action(
    {
      api: { route: "POST /mcp/servers/:name/connect", scope: "admin", summary: "Try an MCP server again now" },
      input: byName,
      returns: serverSchema,
      says: ({ name }) => `${name} is connected.`,
    },
    async (call, { name }) => {
      const found = (await inStep(call)).running.get(name);
      if (!found) throw new Refusal("not_found", `There is no MCP server ${name}.`);
      await found.server.check();
      const { fault } = found.server;
      if (!fault) return showServer(call.services, found);
      throw new Refusal("conflict", call.services.redact(`${name} still cannot be reached: ${messageOf(fault)}`));
    },
  ),

  save,
  remove,
  beginSignIn,
  finishSignIn,
};
