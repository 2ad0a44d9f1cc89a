import type { Effect as EffectRow } from "../database/generated/client.ts";
import type { Address } from "../places/place.ts";

/** On the new side of the diff, and within one hunk. */
export type InlineComment = { path: string; line: number; startLine?: number; text: string };

/** All text is Markdown, of any length: fitting it to a Channel is that Channel's job. */
export type EffectContent =
  | { kind: "message"; text: string }
  | { kind: "reaction"; message: Address }
  | { kind: "review"; sha: string; text: string; comments: InlineComment[] };

/** What one outside write left there. */
export type Sent = { id: string; url?: string };

export type Effect = Omit<EffectRow, "content" | "sent"> & { content: EffectContent; sent: Sent[] };
