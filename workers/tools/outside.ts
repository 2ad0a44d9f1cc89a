import { z } from "zod";
import { outside } from "../../core/events/exposure.ts";
import { spelt } from "../../core/links/read.ts";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import { messageOf, NoAnswerError, within } from "../../core/plugins/calls.ts";
import { couldHave, type OutsideTool } from "../../core/plugins/tools.ts";
import { clip } from "../../core/text.ts";
import { ToolError } from "../agent/tool.ts";
import type { SessionContext, SessionTool } from "../feature/session-tool.ts";
import { noteAddresses } from "./reading.ts";

const MAX_RESULT_LENGTH = 1_000_000;
/** A few say what they do in every prompt. More would crowd it. */
const MAX_IN_VIEW = 20;

/** `actsAtOnce`: its `run` itself changes something outside, so it must never be called again after a crash. */
export type GatedTool = SessionTool & { actsAtOnce?: boolean };

export const allTools = async (context: SessionContext): Promise<GatedTool[]> => [
  ...context.services.features.flatMap(({ tools = [] }) => tools),
  ...(await outsideTools(context)),
];

/** Those of plugins and MCP servers. A Role that could have none of a source's never waits for it. */
async function outsideTools({ services, role, thread, session }: SessionContext): Promise<GatedTool[]> {
  const sources = services.toolSources.filter(({ prefix }) => couldHave(role, prefix));
  const listed = await Promise.all(sources.map((source) => source.list(thread.place, role)));
  const hasAsker = hasTrustedRequester(session);
  return listed.flat().map((each, _, all) => ({
    name: each.name,
    isRare: all.length > MAX_IN_VIEW,
    description: each.description,
    args: argumentsOf(each),
    // A read is made with the operator's credentials, so anyone but a trusted asker needs a grant for it, as for a write.
    radius: each.readOnly ? (hasAsker ? "read" : "write") : "irreversible",
    actsAtOnce: !each.readOnly,
    run: (args, context) => call(each, (args as Wrapped).arguments, context),
  }));
}

/** Its own arguments are kept apart, so that a `repo` or a `confidence` among them means nothing to the gate. */
type Wrapped = { arguments: Record<string, unknown>; confidence: 1 };

function argumentsOf({ parameters, schema }: OutsideTool): z.ZodType<Wrapped> {
  const { id: _, $id: __, ...shown } = parameters;
  return z
    .looseObject({})
    .superRefine((given, context) => {
      for (const { path, message } of schema?.safeParse(given).error?.issues ?? [])
        context.addIssue({ code: "custom", path, message });
    })
    .meta(shown)
    .transform((given) => ({ arguments: given, confidence: 1 as const }));
}

async function call(tool: OutsideTool, args: Wrapped["arguments"], context: SessionContext): Promise<string> {
  const { signal, services, journal } = context;
  journal.expose(outside("tool"));
  try {
    const result: unknown = await within(tool.timeoutMs, signal, (deadline) => tool.run(args, { signal: deadline }));
    const text = typeof result === "string" ? result : JSON.stringify(result);
    const shown = clip(services.redact(text || "It returned nothing."), MAX_RESULT_LENGTH);
    noteAddresses(context, spelt(shown));
    return shown;
  } catch (error) {
    signal.throwIfAborted();
    const doubt =
      error instanceof NoAnswerError && !tool.readOnly
        ? "\nIt may or may not have been done. Do not try it again."
        : "";
    throw new ToolError(`${tool.name} failed: ${clip(services.redact(messageOf(error)), 4000)}${doubt}`);
  }
}
