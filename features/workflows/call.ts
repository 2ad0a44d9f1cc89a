import { inPlainWords } from "../../policies/grants.ts";
import { openCalls } from "../../workers/agent/moves.ts";
import { runTool } from "../../workers/agent/run-tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { toolsOf } from "../../workers/gate/gate.ts";
import { readOutcomes } from "../../workers/session/outcomes.ts";
import { roleNamed } from "./start.ts";

/** `id` makes it happen once, however often the Run is woken or killed. `role` is whom the gate takes it to be for. */
type Call = { id: string; role: string; name: string; args: object };

/** `awaited` is the last thing that it hung on: an Approval, a Job, an Effect. */
export type Called = { tool: string; text: string; awaited?: string };

/** The context in which a Run makes one call on behalf of a stage's Role. */
export function onBehalfOf(context: SessionContext, roleName: string, tool: string): SessionContext {
  const role = { ...roleNamed(context.services, roleName), tools: [tool] };
  return { ...context, role, origin: { ...context.origin, role: { name: role.name, version: role.version } } };
}

/** Calls a tool as a model would: through the gate, and into the journal. Returns nothing while its outcome is awaited. */
export async function call(own: SessionContext, { id, role, name, args }: Call): Promise<Called | undefined> {
  const context = onBehalfOf(own, role, name);
  const { journal } = context;
  const steps = () => journal.run.filter((step) => "callId" in step).filter(({ callId }) => callId === id);
  if (steps().length === 0) {
    const agent = { ...context, context, tier: context.role.tier, tools: await toolsOf(context) };
    await runTool(agent, { id, name, args: JSON.stringify(args) });
  }
  while (openCalls(journal.run).has(id)) if (!(await readOutcomes(context))) return;
  return {
    tool: name,
    text: steps().at(-1)?.text ?? "",
    awaited: steps().findLast(({ awaits }) => awaits)?.awaits?.id,
  };
}

/** A tool's error, as the clause of a failure. */
export const asReason = ({ tool, text }: Called): string =>
  inPlainWords(text, tool)
    .replace(/^Error: /, "")
    .trimEnd()
    .replace(/\.?( Do not try it.*)?$/s, "");
