import type { Draft } from "../effects/drafts.ts";
import type { Sent } from "../effects/effect.ts";
import type { Address } from "../places/places.ts";

/** `text` is Markdown that has passed a reply's checks. It mostly grows, but can change anywhere. */
export type Shown = Pick<Draft, "id" | "text" | "sent"> & { requester: string; replyTo?: Address };

/** How one answer is shown in one Thread while it is written. The Effect that ends it gets its message as `replaces`. */
export type Drafter = {
  /** The least time from one `show` to the next. */
  readonly everyMs: number;
  /** It notifies people, and stays until it is replaced or deleted. */
  readonly isMessage: boolean;
  /**
   * One try, which gives the message if it is one. Past the share of a rate limit that replies can spare, it throws a
   * `rate_limit`. Without this, readers get the stored draft.
   */
  show?(draft: Shown, signal: AbortSignal): Promise<Sent | undefined>;
  /** Whether showing this only adds to a stream. That can undo no answer, however late it lands. */
  onlyAdds?(text: string): boolean;
  /** Heddle's own messages that could be this draft's, after a first `show` that got no answer. Without this, that one holds no words. */
  find?(draft: Pick<Draft, "id" | "createdAt">): Promise<Sent[]>;
};

/** A message that is edited has no other way to say that more is to come. */
export const unfinished = (markdown: string): string => `${markdown} …`;
