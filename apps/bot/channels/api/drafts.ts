import type { Draft } from "../../../../core/effects/drafts.ts";
import type { Reply } from "./replies.ts";

/** A reply so far. One with no text is over: its reply follows, if it has one. */
export type DraftNews = Pick<Draft, "id" | "eventId" | "text">;

/** What one reader has been told of a Thread's drafts. */
export class DraftsTold {
  readonly #told = new Map<string, DraftNews>();

  get isEmpty(): boolean {
    return this.#told.size === 0;
  }

  /** A draft whose Effect is on its way stays as it was. Read `drafts` first, so that none goes before its reply comes. */
  news(drafts: Draft[], replies: Reply[]): DraftNews[] {
    const open = drafts.filter(({ effectId }) => !replies.some(({ id }) => id === effectId));
    const over = [...this.#told.values()].filter(({ id }) => !open.some((each) => each.id === id));
    const changed = open
      .filter(({ id, text }) => text && text !== this.#told.get(id)?.text)
      .map(({ id, eventId, text }) => ({ id, eventId, text }));
    for (const { id } of over) this.#told.delete(id);
    for (const draft of changed) this.#told.set(draft.id, draft);
    return [...over.map((draft) => ({ ...draft, text: "" })), ...changed];
  }
}
