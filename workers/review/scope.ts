import type { Journal } from "../../core/journals/journal.ts";
import type { Step } from "../../core/journals/step.ts";
import type { Span } from "./diff.ts";

/** What one review covers. It is fixed at the start, so that a later push moves no anchor. */
export type Scope = {
  sha: string;
  files: { path: string; spans: Span[] }[];
  /** Files that the reviewer was not shown, and why. */
  leftOut: { why: string; paths: string[] }[];
  /** Files beyond what the Forge lists. */
  unlisted: number;
};

export const pinScope = (value: Scope): Step => ({ kind: "pin", name: "review", value });

export function scopeOf({ steps }: Journal): Scope | undefined {
  const pin = steps.find((step) => step.kind === "pin" && step.name === "review");
  return pin?.kind === "pin" ? (pin.value as Scope) : undefined;
}
