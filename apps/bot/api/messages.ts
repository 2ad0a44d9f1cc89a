import { z } from "zod";
import { fromNow, MINUTE_MS } from "../../../core/time.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { receiveMessage } from "../channels/api/receive.ts";
import { findThread, ownPlaces } from "./access.ts";
import { route } from "./route.ts";

const MAX_TEXT_LENGTH = 250_000;

const optional = <Value>(schema: z.ZodType<Value>) =>
  schema
    .nullish()
    .transform((value) => value ?? undefined)
    .optional();

const message = z.strictObject({
  text: z
    .string()
    .max(MAX_TEXT_LENGTH, "a message may take 250,000 characters")
    .regex(/\S/, "there is nothing in it")
    .describe("Markdown."),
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
});

export const messageRoutes = [
  route(
    "POST /messages",
    {
      scope: "chat",
      summary: "Say something to Heddle",
      headers: z.object({
        "idempotency-key": z.string().min(1).max(255).optional().describe("A repeat gives the first answer again."),
      }),
      body: message,
      status: 202,
      returns: z.object({ threadId: z.string(), eventId: z.string() }),
    },
    async (call) => {
      const { services, caller, body, headers } = call;
      const thread = body.threadId ? await findThread(call, body.threadId) : undefined;
      if (thread && !(await ownPlaces(call)).includes(thread.placeId))
        throw new Refusal(
          "forbidden",
          `${thread.id} is in ${thread.place.name}. A token writes only in its own Threads.`,
        );
      return receiveMessage(services, body, {
        actor: caller.actor,
        thread,
        idempotencyKey: headers["idempotency-key"],
      });
    },
  ),
];
