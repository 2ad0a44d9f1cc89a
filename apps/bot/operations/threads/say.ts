import { z } from "zod";
import { fromNow, MINUTE_MS } from "../../../../core/time.ts";
import { Refusal } from "../../../../policies/refusal.ts";
import { ownPlaceIds } from "../../../../workers/feature/caller.ts";
import { action } from "../../../../workers/feature/operation.ts";
import { findThread } from "../../../../workers/operations/places.ts";
import { displayName, messageText } from "../../../../workers/operations/speaking.ts";
import { receiveMessage } from "../../channels/api/receive.ts";

const optional = <Value>(schema: z.ZodType<Value>) =>
  schema
    .nullish()
    .transform((value) => value ?? undefined)
    .optional();

const message = z.object({
  text: messageText.describe("Markdown."),
  threadId: optional(z.string().min(1)).describe("Without it, the message begins a Thread."),
  author: optional(z.string().regex(/^[^\p{Cc}]{1,100}$/u, "write one line of up to 100 characters")).describe(
    "A label. Rights come from the token alone.",
  ),
  sentAt: optional(
    z.iso
      .datetime({ offset: true, abort: true, error: "write a time with its zone, such as 2026-03-01T09:30:00Z" })
      // A message from the future would stay the Thread's latest until then.
      .refine((time) => new Date(time) >= new Date(0) && new Date(time) < fromNow(5 * MINUTE_MS), {
        error: "it must be between 1970 and now",
      }),
  ),
  silent: z.boolean().default(false).describe("Store it as context, unanswered."),
  "idempotency-key": z.string().min(1).max(255).optional().describe("A repeat gives the first answer again."),
});

/** The caller is the requester, in a Place that is theirs as a DM is. */
export const sayInThread = action(
  {
    needs: "viewer",
    api: {
      route: "POST /messages",
      scope: "chat",
      summary: "Say something to Heddle",
      status: 202,
      headers: ["idempotency-key"],
    },
    input: message,
    returns: z.object({ threadId: z.string(), eventId: z.string() }),
  },
  async (call, { "idempotency-key": idempotencyKey, ...given }) => {
    const { actor, scopes } = call.caller;
    const { text, threadId } = given;
    const thread = threadId ? await findThread(call, threadId) : undefined;
    if (thread && !ownPlaceIds(call.caller).includes(thread.placeId))
      throw new Refusal(
        "forbidden",
        `${thread.id} is in ${thread.place.name}. Write to Heddle there, or in a Thread of your own.`,
      );
    // Only a program passes on others' words.
    const said = scopes ? given : { text, threadId, author: displayName(actor), silent: false };
    return receiveMessage(call.services, said, { actor, thread, idempotencyKey });
  },
);
