import type { Answer, Image, ToolSpec } from "../models/model.ts";
import { fromNow } from "../time.ts";

/** What a tool asks for once every call of the same answer has its result. */
export type Next = { do: "end" } | { do: "wait"; for: "person" | "event" | "outcome"; until: string };

export const waitFor = (what: "person" | "event" | "outcome", ms: number) =>
  ({ do: "wait", for: what, until: fromNow(ms).toISOString() }) as const;

/** What a call's real result hangs on: an Approval, an Effect, a child Session, a doubt. It is looked at again by `until`. */
export type Awaited = {
  id: string;
  until?: string;
  /** It is looked at this often too, in case nothing wakes the Session. */
  everyMs?: number;
  /** The model goes on meanwhile. */
  background?: boolean;
};

/** What it takes, beside the earlier Steps, to make a prompt again and to know it for the same. */
export type Sent = {
  roomTokens: number;
  summariserRoom?: number;
  mayCutTask?: boolean;
  digest: string;
  /** Only where they differ from those of the answer before. */
  tools?: ToolSpec[];
};

export type Step =
  | { kind: "system"; text: string } /** What has `keep` outlives a summary word for word. */
  | { kind: "input"; text: string; images?: Image[]; keep?: boolean }
  /** Kept for tools, and never shown to the model. */
  | { kind: "pin"; name: string; value: unknown }
  | { kind: "answer"; answer: Answer; tokens: number; durationMs: number; sent?: Sent }
  /** Asks again for an answer that was empty or cut off. */
  | { kind: "repair"; text: string }
  | {
      kind: "result";
      callId: string;
      text: string;
      images?: Image[];
      fault?: "arguments" | "tool";
      next?: Next;
      awaits?: Awaited;
      keep?: boolean;
      durationMs: number;
    }
  /** What came of a call that was awaited. With `awaits`, it now hangs on something else. */
  | { kind: "outcome"; callId: string; text: string; awaits?: Awaited; isUnknown?: true }
  /** The answer before it was posted, though the work goes on. */
  | { kind: "said" }
  /** Stands in the context for the Steps between the task and the one at `upTo`. */
  | { kind: "summary"; text: string; upTo: number; tokens: number; durationMs: number; sent?: Sent }
  /** The provider refused a prompt of this size as too long. */
  | { kind: "overflow"; promptTokens: number; contextTokens?: number }
  /** Ends a run. A reopened Session goes on after it, with fresh limits. */
  | { kind: "end" };
