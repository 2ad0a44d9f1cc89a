import type { Answer } from "../models/model.ts";

/** What a tool asks for once every call of the same answer has its result. */
export type Next = { do: "end" } | { do: "wait"; for: "person" | "event"; until: string };

export type Step =
  | { kind: "system"; text: string }
  | { kind: "input"; text: string }
  /** Kept for tools, and never shown to the model. */
  | { kind: "pin"; name: string; value: unknown }
  | { kind: "answer"; answer: Answer; tokens: number; durationMs: number }
  /** Asks again for an answer that was empty or cut off. */
  | { kind: "repair"; text: string }
  | { kind: "result"; callId: string; text: string; fault?: "arguments" | "tool"; next?: Next; durationMs: number }
  /** Ends a run. A reopened Session goes on after it, with fresh limits. */
  | { kind: "end" };
