import { storable } from "../../core/database/storable.ts";
import { hashOf } from "../../core/hash.ts";
import { DeniedError } from "../agent/tool.ts";
import type { SessionContext, SessionTool } from "../feature/session-tool.ts";
import { type Common, type Weighed, weigh } from "./weigh.ts";

/** A call that the gate has not refused, as an Approval would show it. */
export type Action = Weighed & { args: unknown; shown: string; hash: string };

export async function actionOf(
  context: SessionContext,
  tool: SessionTool,
  args: unknown,
  mayWiden = false,
): Promise<Action> {
  const weighed = await weigh(context, tool, args, mayWiden);
  const { place, verdict } = weighed;
  if (verdict.do === "deny") throw new DeniedError(verdict.reason);
  const { repo: _, confidence: __, ...rest } = args as Common;
  const described = await tool.show?.(args, place, context);
  if (verdict.do === "approve") await tool.requireShown?.(context);
  // The hash leaves the JSON below out, as stored arguments come back with their keys in another order.
  const shown = described ?? `${tool.name} in ${place.name}\n${JSON.stringify(rest, null, 2)}`;
  return { ...weighed, args, shown, hash: hashOf(storable([tool.name, place.id, rest, described])) };
}
