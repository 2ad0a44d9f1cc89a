import type { Context } from "hono";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { draftsIn } from "../../../core/effects/drafts.ts";
import { redactAll } from "../../../core/secrets/redact.ts";
import type { Thread } from "../../../core/threads/threads.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { byId, wholeNumber } from "../../../workers/feature/input.ts";
import { type Call, query } from "../../../workers/feature/operation.ts";
import { findThread } from "../../../workers/operations/places.ts";
import { activityOf } from "../channels/api/activity.ts";
import { DraftsTold } from "../channels/api/drafts.ts";
import { repliesAfter, replySchema, STREAM_BATCH } from "../channels/api/replies.ts";
import { redactFor } from "../operations/threads/records.ts";
import { fail } from "./errors.ts";

/** Any process may deliver a reply, so a stream looks in the database. */
const BUSY_POLL_MS = 100;
const QUIET_POLL_MS = 400;
/** Proxies drop a connection that says nothing. */
const HEARTBEAT_MS = 15_000;
const MAX_STREAMS_PER_ACTOR = 50;

/** `stopping` aborts with the server, and `isStillAllowed` says whether the request's token still holds. */
type LastingCall = Call & { http: Context; stopping: AbortSignal; isStillAllowed(): Promise<boolean> };

const openStreams = new Map<string, number>();

async function follow(call: LastingCall, stream: SSEStreamingApi, thread: Thread, after: number): Promise<void> {
  const [threadId, redact] = [thread.id, redactFor(call, thread)];
  const { db } = call.services.store;
  let [position, told, toldAt] = [after, "", Date.now()];
  const draftsTold = new DraftsTold();
  while (!stream.aborted && !call.stopping.aborted) {
    // In this order, `idle` never overtakes a reply, and nothing is read after the token was revoked.
    const activity = await activityOf(db, threadId);
    const drafts = activity.state === "working" || !draftsTold.isEmpty ? await draftsIn(db, threadId) : [];
    const replies = redactAll(await repliesAfter(db, threadId, position), redact);
    const data = JSON.stringify(redactAll(activity, redact));
    const isDue = replies.length > 0 || data !== told || Date.now() - toldAt > HEARTBEAT_MS;
    const news = draftsTold.news(drafts, replies);
    if ((isDue || news.length > 0) && !(await call.isStillAllowed())) return;
    for (const draft of news) await stream.writeSSE({ event: "draft", data: JSON.stringify(redactAll(draft, redact)) });
    for (const reply of replies) {
      position = reply.position ?? position;
      await stream.writeSSE({ event: "reply", id: String(position), data: JSON.stringify(replySchema.parse(reply)) });
    }
    if (replies.length === STREAM_BATCH) continue;
    if (isDue) {
      await stream.writeSSE({ event: "activity", data });
      [told, toldAt] = [data, Date.now()];
    }
    await stream.sleep(activity.state === "working" ? BUSY_POLL_MS : QUIET_POLL_MS);
  }
}

export const followThread = query(
  {
    api: {
      route: "GET /threads/:id/stream",
      scope: "chat",
      summary: "Follow an API Thread: a `reply` event for each reply, and `draft` and `activity` events between",
      headers: ["last-event-id"],
    },
    input: byId.extend({
      after: wholeNumber.default(0).describe("The position of the last reply seen."),
      "last-event-id": wholeNumber.optional().describe("Takes the place of `after`."),
    }),
    returns: "text/event-stream",
  },
  async (call: LastingCall, input) => {
    const { services, caller, http } = call;
    const thread = await findThread(call, input.id);
    const { id, place } = thread;
    if (!services.channels.get(place.channel)?.isInternal)
      throw new Refusal("invalid", `${id} is on ${place.channel}. Only API Threads stream.`);
    const count = (change: number) => openStreams.set(caller.actor, (openStreams.get(caller.actor) ?? 0) + change);
    if ((openStreams.get(caller.actor) ?? 0) >= MAX_STREAMS_PER_ACTOR) {
      http.header("retry-after", "5");
      return fail(http, "too_many", `A token may hold ${MAX_STREAMS_PER_ACTOR} streams open. Close one.`);
    }
    count(1);
    http.header("x-accel-buffering", "no");
    return streamSSE(http, async (stream) => {
      // A client that left before the answer began never reads the stream, and so never cancels it.
      const { signal } = http.req.raw;
      if (signal.aborted) stream.abort();
      signal.addEventListener("abort", () => stream.abort());
      await follow(call, stream, thread, input["last-event-id"] ?? input.after)
        .catch((err: unknown) => services.log.warn({ err }, "A stream broke off"))
        .finally(() => count(-1));
    });
  },
);
