import { z } from "zod";
import type { Tx } from "../../core/database/store.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import type { Awaited, Next } from "../../core/journals/step.ts";
import type { ToolSpec } from "../../core/models/model.ts";
import { type Image } from "../../core/models/model.ts";
import { Refusal } from "../../policies/refusal.ts";

export type ToolResult = {
  /** What the model is told. */
  text: string;
  /** Shown after the results of its answer, since a result itself holds only text. */
  images?: Image[];
  /** All that the tool changes. It commits with the result's Step, so it happens once. */
  commit?: (tx: Tx) => Promise<unknown>;
  next?: Next;
  /** The real result comes later. The Session holds no worker meanwhile, and can still be steered. */
  awaits?: Awaited;
  /** No summary takes its place. */
  keep?: boolean;
};

export const asResult = (given: ToolResult | string): ToolResult =>
  typeof given === "string" ? { text: given } : given;

export type Tool<Context, Args = unknown> = {
  name: string;
  description: string;
  args: z.ZodType<Args>;
  /** What the asker is told while it runs, where the model has written no checklist: "Reading the code". */
  doing?: string;
  /** Few tasks need it, so among many tools the model is shown only its name, until it loads it. */
  isRare?: boolean;
  /** Its call waits for a service that is down, where another's would tell the model so. */
  outlastsOutage?: boolean;
  /** While this holds its call is put off, with those after it. What it waits for must wake the work. */
  mustWait?(context: Context): Promise<boolean>;
  /** May run again after a crash, so it only reads. */
  run(args: Args, context: Context): Promise<ToolResult | string> | ToolResult | string;
};

/** Its message goes to the model as the tool's result, so that it can try something else. */
export class ToolError extends Error {
  override readonly name = "ToolError";
}

/** The gate refused the call. */
export class DeniedError extends ToolError {}

/** Whether the model is to be told of it, as no later try would mend it. A `Refusal` reads as it would to a person. */
export const isForModel = (error: unknown): error is Error =>
  error instanceof ToolError || error instanceof Refusal || (error instanceof OutsideError && !error.isPassing);

/** Infers each tool's arguments from its schema. */
export const toolsFor =
  <Context>() =>
  <Args>(tool: Tool<Context, Args>): Tool<Context> =>
    tool;

const schemas = new WeakMap<z.ZodType, ToolSpec["parameters"]>();

export function toolSpec({ name, description, args }: Omit<Tool<never>, "run">): ToolSpec {
  const parameters = schemas.get(args) ?? parametersOf(args);
  schemas.set(args, parameters);
  return { name, description, parameters };
}

function parametersOf(args: z.ZodType): ToolSpec["parameters"] {
  const { $schema: _, ...parameters } = z.toJSONSchema(args, {
    io: "input",
    // The bounds of a safe integer tell a model nothing, and cost tokens in every prompt.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return parameters;
}
