import { z } from "zod";
import { Refusal } from "../../policies/refusal.ts";

export class InputRefusal extends Refusal {
  constructor(
    message: string,
    readonly fields: string[],
  ) {
    super("invalid", message);
  }
}

/** Throws a `Refusal` that names each field at fault. */
export function check<Value>(schema: z.ZodType<Value> | undefined, given: unknown): Value {
  if (!schema) return undefined as Value;
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  throw refusalOf(parsed.error);
}

export function refusalOf({ issues }: z.core.$ZodError): Refusal {
  const faults = issues.map(({ path, message }) =>
    [z.core.toDotPath(path), message.replace(/^Invalid input: /, "")].filter(Boolean).join(": "),
  );
  return new InputRefusal(
    faults.slice(0, 20).join("\n"),
    issues.map(({ path }) => String(path[0])),
  );
}

/** As PostgreSQL's `integer` holds it. */
export const wholeNumber = z.coerce
  .number("write a whole number")
  .int("write a whole number")
  .min(0)
  .max(2 ** 31 - 1);

export const byId = z.object({ id: z.string().max(100) });

export const byName = z.object({ name: z.string() });

/** A filter in an address, where an empty one is none. */
export const filter = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === "" ? undefined : value), schema.optional()).optional();

export const words = filter(z.string().trim().max(2000));
