import { Refusal } from "../../policies/refusal.ts";
import { ToolError, type ToolResult } from "../agent/tool.ts";
import type { SessionContext } from "../feature/session-tool.ts";

type Run<Args, Result> = (args: Args, context: SessionContext) => Promise<Result>;

/** Has the model told what a person would be, where a tool shares its code with a command. */
export const refusing =
  <Args, Result extends ToolResult | string>(run: Run<Args, Result>): Run<Args, Result> =>
  (args, context) =>
    run(args, context).catch((error: unknown) => {
      throw error instanceof Refusal ? new ToolError(error.message) : error;
    });
