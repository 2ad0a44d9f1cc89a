import { randomUUID } from "node:crypto";
import { withCommand } from "../../../../core/events/commands.ts";
import type { IncomingEvent } from "../../../../core/events/event.ts";
import { outside } from "../../../../core/events/exposure.ts";
import { receive } from "../../../../core/events/intake.ts";
import { masked } from "../../../../core/events/pasted.ts";
import { hashOf } from "../../../../core/hash.ts";
import type { Services } from "../../../../core/services.ts";
import type { Thread } from "../../../../core/threads/threads.ts";
import { Refusal } from "../../../../policies/refusal.ts";
import { grammarOf } from "../../../../workers/feature/command.ts";
import { directPlace } from "../../../../workers/operations/homes.ts";

type Message = { text: string; threadId?: string; author?: string; sentAt?: string; silent: boolean };

type Sender = { actor: string; thread?: Thread; idempotencyKey?: string };

/** Resolves once it is stored. The same key and message give the same ids again, and store nothing. */
export async function receiveMessage({ store, log, redact, features }: Services, message: Message, sender: Sender) {
  const { text, author, sentAt, silent } = message;
  const { actor, thread, idempotencyKey } = sender;
  const key = `api:${idempotencyKey ? hashOf([actor, idempotencyKey]) : randomUUID()}`;
  const request = hashOf(message);
  const event: IncomingEvent = {
    key,
    channel: "api",
    thread: {
      key: thread?.key ?? key,
      place: directPlace(thread ? (thread.place.owner ?? thread.placeId) : actor),
      kind: "chat",
      ...(thread ? {} : { opening: text, requester: actor }),
      address: {},
    },
    kind: "message",
    actor: { id: actor, name: author ?? actor, kind: "person" },
    text,
    ask: silent ? undefined : text.replace(/^\s*@heddle(?![\w-])/i, ""),
    // Context under a name of its own is somebody else's words, passed on.
    details: { message: { request }, exposure: silent && author ? outside("forward") : undefined },
    sentAt: sentAt ? new Date(sentAt) : new Date(),
  };

  // In one transaction with the look-up, so that a refused repeat leaves no empty Thread behind.
  return store.transaction(async (tx) => {
    await receive(
      { ...store, db: tx.db, transaction: (work) => work(tx) },
      log,
      [withCommand(grammarOf(features), masked(event, redact))],
      {
        ignoredAs: silent ? "silent" : undefined,
      },
    );
    const where = { key, details: { path: ["message", "request"], equals: request } };
    const stored = await tx.db.event.findFirst({ where, select: { id: true, threadId: true } });
    if (!stored?.threadId) throw new Refusal("conflict", "This Idempotency-Key was used for another message.");
    return { threadId: stored.threadId, eventId: stored.id };
  });
}
