import { setTimeout as sleep } from "node:timers/promises";
import { type Audience, hasWidened } from "../../core/audience/audience.ts";
import type { Drafter } from "../../core/channels/drafter.ts";
import { type Draft, dropDrafts, noteShown, storeDraft } from "../../core/effects/drafts.ts";
import { GRACE_MS, type Origin } from "../../core/effects/effects.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { messageToAnswer } from "../../core/events/replies.ts";
import type { Journal } from "../../core/journals/journal.ts";
import { inertMarkdown } from "../../core/links/inert.ts";
import { underLinkRule } from "../../core/links/rule.ts";
import { type Address, getPlace } from "../../core/places/places.ts";
import type { Services } from "../../core/services.ts";
import { MINUTE_MS, SECOND_MS } from "../../core/time.ts";
import { insist } from "./insist.ts";

/** `audience` is the one that its words were written for. */
export type Writing = {
  services: Services;
  journal: Journal;
  origin: Origin & { requester: string };
  audience: Audience;
};

/** An answer that is whole by then is one write. */
const FIRST_AFTER_MS = 200;

const LOOK_EVERY_MS = 25;

/** With its grace, it has passed by the time that a successor can take the lease. */
const TIMEOUT_MS = 4 * SECOND_MS;

/** How a tool call begins, where a model writes it as text. */
const NO_PROSE = /^\s*[<{]/;

/** A message that cannot be found may stay for good, so it holds none of the answer until its id is stored. */
const OPENING = "Writing";

/** Shows the words of one model call as they come. Whatever fails only ends the showing. */
export class DraftWriter {
  hasBegun = false;
  #heard = "";
  #isOver = false;
  #isRunning = false;
  #storing?: Promise<unknown>;
  #replyTo?: Promise<Address | undefined>;

  constructor(
    private readonly writing: Writing,
    private readonly drafter: Drafter,
    private readonly minLength: number,
  ) {}

  hear = (soFar: string): void => {
    this.#heard = soFar;
    if (this.#isRunning) return;
    this.#isRunning = true;
    this.#keepUp().catch((err: unknown) => this.writing.services.log.info({ err }, "A draft ended"));
  };

  /** Once it resolves, no more is stored or sent, and the answer may be committed. It waits for no write. */
  async end(): Promise<void> {
    this.#isOver = true;
    await this.#storing?.catch(() => {});
  }

  async #keepUp(): Promise<void> {
    let [seen, shown, waitMs] = ["", "", FIRST_AFTER_MS];
    while (await sleep(waitMs, true, { ref: false })) {
      if (this.#isOver) return;
      waitMs = LOOK_EVERY_MS;
      if (this.#heard === seen || this.#heard.length < this.minLength || NO_PROSE.test(this.#heard)) continue;
      const [heard, began] = [this.#heard, Date.now()];
      const text = await this.#check(heard);
      // A long text with many links must not keep the process busy.
      waitMs += 4 * (Date.now() - began);
      if (text && text !== shown) {
        const refusedForMs = await this.#update(text);
        waitMs = Math.max(waitMs, refusedForMs ?? this.drafter.everyMs);
        if (refusedForMs !== undefined) continue;
        shown = text;
      }
      seen = heard;
    }
  }

  #check(heard: string): Promise<string> {
    const { services, origin } = this.writing;
    const { id, place } = origin.thread;
    const text = services.redactSoFar(heard);
    return underLinkRule(services, { place, threadIds: () => [id] }, (isAllowed) => inertMarkdown(text, isAllowed));
  }

  /** Says how long to wait, if it could not be shown yet. */
  async #update(text: string): Promise<number | undefined> {
    if (this.#isOver) return;
    // As for an Effect, the clock starts before the commit.
    const [signal, cutOffAt] = [AbortSignal.timeout(TIMEOUT_MS), Date.now() + TIMEOUT_MS];
    const couldUndo = this.drafter.isMessage && !this.drafter.onlyAdds?.(text);
    const draft = await (this.#storing = this.#store(text, couldUndo ? new Date(cutOffAt + GRACE_MS) : undefined));
    return draft ? this.#show(draft, signal, cutOffAt) : FIRST_AFTER_MS;
  }

  async #store(text: string, busyUntil?: Date): Promise<Draft | undefined> {
    const { services, journal, origin, audience } = this.writing;
    const { thread, eventId } = origin;
    await (this.#replyTo ??= messageToAnswer(services.store.db, thread, eventId));
    let draft: Draft | undefined;
    await journal.commit(async (tx) => {
      if (services.live.policy.shadow || hasWidened(audience, await getPlace(tx.db, thread.placeId))) {
        this.#isOver = true;
        return dropDrafts(tx, [journal.id]);
      }
      draft = await storeDraft(tx.db, origin, text, busyUntil);
      this.hasBegun = true;
    });
    return draft;
  }

  async #show(draft: Draft, signal: AbortSignal, cutOffAt: number): Promise<number | undefined> {
    const { services, origin } = this.writing;
    const isOpening = !draft.sent && this.drafter.isMessage && !this.drafter.find;
    const text = isOpening ? OPENING : draft.text;
    const shown = { ...draft, text, requester: origin.requester, replyTo: await this.#replyTo };
    // Only this process knows of the message, so it waits out a fault of the store.
    const note = async (sent = draft.sent) =>
      draft.busyUntil && insist(AbortSignal.timeout(MINUTE_MS), () => noteShown(services.store, draft, sent));
    try {
      await note(this.#isOver || Date.now() >= cutOffAt ? undefined : await this.drafter.show?.(shown, signal));
      return isOpening ? 0 : undefined;
    } catch (error) {
      if (!(error instanceof OutsideError) || error.kind === "no_answer") throw error;
      await note();
      if (error.kind !== "rate_limit") throw error;
      return error.retryAfterMs ?? SECOND_MS;
    }
  }
}
