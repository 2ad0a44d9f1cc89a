import { z } from "zod";
import { auditCall } from "../../core/audit/audit.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { withinLimits } from "../../core/json.ts";
import type { ToolCall } from "../../core/models/model.ts";
import { clip, oneLine } from "../../core/text.ts";
import type { Agent } from "./loop.ts";
import { load } from "./rare-tools.ts";
import { asResult, DeniedError, isForModel, type Tool, type ToolResult } from "./tool.ts";

type Caller<Context> = Omit<Agent<Context>, "ask" | "limits">;

class ArgumentsError extends Error {}

/** Runs one call, and commits its result together with what it changes. A failure is a result too. */
export async function runTool<Context>(agent: Caller<Context>, call: ToolCall): Promise<void> {
  const { journal, services } = agent;
  const began = Date.now();
  const { text, images, commit, next, awaits, keep, fault, denied } = await attempt(agent, call);
  const durationMs = Date.now() - began;
  // About a quarter of the window, so that one result never crowds out the task.
  const maxLength = Math.min(services.models.limits(agent.tier).contextTokens, 40_000);
  journal.add({
    kind: "result",
    callId: call.id,
    text: clip(text, maxLength),
    images,
    next,
    awaits,
    keep,
    fault,
    durationMs,
  });
  await journal.commit(async (tx) => {
    await commit?.(tx);
    const outcome = denied ? "denied" : fault ? "failed" : awaits ? `awaits ${awaits.id}` : "done";
    await auditCall(tx.db, agent, oneLine(call.name, 64), outcome, { args: call.args, text });
  });
  services.log.info({ journalId: journal.id, tool: call.name, fault, durationMs }, "Ran a tool");
}

type Attempted = ToolResult & { fault?: "arguments" | "tool"; denied?: boolean };

async function attempt<Context>(agent: Caller<Context>, call: ToolCall): Promise<Attempted> {
  const { tools, context, services, journal } = agent;
  const tool = tools.find(({ name }) => name === call.name);
  try {
    if (!tool)
      throw new DeniedError(`There is no tool "${call.name}". You have: ${tools.map(({ name }) => name).join(", ")}.`);
    return asResult(await tool.run(parseArguments(tool, call.args), context));
  } catch (err) {
    if (err instanceof ArgumentsError) {
      if (tool?.isRare) load(journal, [tool.name]);
      const text = `Nothing was done: ${err.message}\nCall ${call.name} again with this mended.`;
      return { text, fault: "arguments" };
    }
    if (!(isForModel(err) || err instanceof OutsideError)) throw err;
    if (err instanceof OutsideError && err.isPassing && tool?.outlastsOutage) throw err;
    if (err instanceof OutsideError) services.log.warn({ err, tool: call.name }, "A tool failed");
    return { text: `Error: ${err.message}`, fault: "tool", denied: err instanceof DeniedError };
  }
}

export function parseArguments<Context>(tool: Tool<Context>, json: string): unknown {
  const parsed = tool.args.safeParse(parseJson(json));
  if (!parsed.success) throw new ArgumentsError(`the arguments do not fit.\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

/** Models write null for an argument that they mean to leave out. */
function parseJson(json: string): unknown {
  try {
    return withinLimits(JSON.parse(json.trim() || "{}", (_, value: unknown) => value ?? undefined));
  } catch (error) {
    throw new ArgumentsError(`the arguments are not valid JSON, or were cut off (${(error as Error).message}).`);
  }
}
