import { type Drafter, type Shown, unfinished } from "../../../../core/channels/drafter.ts";
import { Pace } from "../../../../core/channels/pace.ts";
import type { Draft } from "../../../../core/effects/drafts.ts";
import type { Sent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { unlinked } from "../../../../core/links/loose.ts";
import { sparingly } from "../../../../core/queues/behind.ts";
import { SECOND_MS } from "../../../../core/time.ts";
import { ignoring } from "./errors.ts";
import { parentOf } from "./messages.ts";
import { nothing } from "./payloads.ts";
import { create, hasMarker, markerOf, ownSince, type Posting, STREAM_ENDED, sentAt, update, written } from "./posts.ts";
import { renderer, renderParts } from "./render.ts";
import { tsOf, userIdOf } from "./threads.ts";

/**
 * The shares of a workspace's limits that drafts may use, so that a reply always finds room. In a minute Slack takes
 * 20 starts and ends of a stream, 100 appends and 50 edits, and each draft that is begun is ended by an edit.
 */
const BEGINNINGS = { everyMs: 4 * SECOND_MS, burst: 5 };
const APPENDS = { everyMs: 750, burst: 20 };
const EDITS = { everyMs: 3 * SECOND_MS, burst: 10 };

const MAX_STREAMED_LENGTH = 12_000;

/**
 * A stream can only grow, and only in a thread. Otherwise a draft is a message that is edited. Slack itself reads a
 * stream's Markdown, so links come only with the edit that ends it.
 */
export class SlackDrafter implements Drafter {
  readonly isMessage = true;
  /** What its stream holds, while there is one to add to. */
  #streamed?: string;
  #isFull = false;

  constructor(
    private readonly posting: Posting,
    private readonly pace: Pace,
  ) {}

  get everyMs(): number {
    return this.#streamed === undefined ? SECOND_MS : SECOND_MS / 2;
  }

  onlyAdds(text: string): boolean {
    return this.#streamed !== undefined && unlinked(text).startsWith(this.#streamed);
  }

  async show(draft: Shown, signal: AbortSignal): Promise<Sent> {
    const { id, text, sent } = draft;
    if (sent && this.onlyAdds(text)) return this.#append(sent, unlinked(text), signal);
    this.#streamed = undefined;
    if (!sent) this.pace.take("beginnings", BEGINNINGS);
    const stream = sent ? undefined : await this.#startStream(draft, signal);
    if (stream) return stream;

    await renderer.prepare(unfinished(text));
    const [first, second] = renderParts(unfinished(text));
    if (!first) throw new OutsideError("invalid", "There is nothing in the draft to show");
    if (sent && second && this.#isFull) return sent;
    if (sent) this.pace.take("edits", EDITS);
    const message = await (sent
      ? update(this.posting, sent, first, markerOf(id), signal)
      : sparingly(() => create(this.posting, first, markerOf(id), signal)));
    this.#isFull = second !== undefined;
    return message;
  }

  /** A stream has no marker until it has ended. */
  async find({ id, createdAt }: Pick<Draft, "id" | "createdAt">): Promise<Sent[]> {
    const found: Sent[] = [];
    for await (const message of ownSince(this.posting, createdAt)) {
      const sent = sentAt(this.posting, message.ts);
      if (hasMarker(message, id)) return [sent];
      if (parentOf(message) && !message.metadata && message.files.length === 0)
        found.unshift({ ...sent, isStreaming: true });
    }
    return found;
  }

  async #startStream({ text, requester }: Shown, signal: AbortSignal): Promise<Sent | undefined> {
    const { api, identity, where } = this.posting;
    const markdown = unlinked(text);
    if (!where.thread_ts || markdown.length > MAX_STREAMED_LENGTH) return;
    const recipient = { recipient_user_id: userIdOf(requester), recipient_team_id: (await identity.get()).team_id };
    try {
      const { ts } = await api.call(
        "chat.startStream",
        { ...where, ...recipient, markdown_text: markdown },
        written,
        signal,
      );
      this.#streamed = markdown;
      return { ...sentAt(this.posting, ts), isStreaming: true };
    } catch (error) {
      // Not every workspace, conversation or recipient takes a stream.
      if (!(error instanceof OutsideError) || error.kind === "no_answer") throw error;
    }
  }

  async #append(message: Sent, markdown: string, signal: AbortSignal): Promise<Sent> {
    const { api, where } = this.posting;
    const more = markdown.slice(this.#streamed?.length);
    if (!more || markdown.length > MAX_STREAMED_LENGTH) return message;
    this.pace.take("appends", APPENDS);
    const args = { channel: where.channel, ts: tsOf(message), markdown_text: more };
    const added = await api.call("chat.appendStream", args, nothing, signal).catch(ignoring(...STREAM_ENDED));
    this.#streamed = added ? markdown : undefined;
    // The answer itself may have ended the stream, so an edit must be a write of its own.
    if (!added) throw new OutsideError("rate_limit", "The stream has ended", 0);
    return message;
  }
}
