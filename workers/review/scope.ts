import type { Journal } from "../../core/journals/journal.ts";
import type { Step } from "../../core/journals/step.ts";

/** The commit that a Session reads. It is fixed at the start, so that a later push moves no line. */
export type Scope = { sha: string };

export const pin = (name: string, value: unknown): Step => ({ kind: "pin", name, value });

export function pinned<Value>(steps: Step[], name: string): Value | undefined {
  const found = steps.findLast((step) => step.kind === "pin" && step.name === name);
  return found?.kind === "pin" ? (found.value as Value) : undefined;
}

export const pinScope = ({ sha }: Scope): Step => pin("review", { sha });

export const scopeOf = ({ steps }: Pick<Journal, "steps">) => pinned<Scope>(steps, "review");
