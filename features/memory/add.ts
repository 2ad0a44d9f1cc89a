import { keptIn } from "../../core/audience/audience.ts";
import { MAX_QUOTE_LENGTH } from "../../core/markdown/quote.ts";
import { ensureChatThread, ensureRepositoryThread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Call } from "../../workers/feature/operation.ts";
import { chosenPlace, isRepository } from "../../workers/operations/homes.ts";
import { placeName } from "../../workers/operations/places.ts";
import { recordDeed, requireTrust } from "../../workers/operations/speaking.ts";
import type { Memory } from "./memory.ts";
import { type Draft, duplicateOf, ensureMemory, lockMemories } from "./save.ts";

type Added = Pick<Memory, "kind" | "text" | "topic" | "importance" | "placeId">;

/** As if the caller had said it in that Place, which takes the same trust. */
export async function addMemory(call: Call, { placeId, kind, importance, ...words }: Added): Promise<string> {
  const { store, redact } = call.services;
  const [text, topic] = [redact(words.text), redact(words.topic)];
  if (kind === "rule" && text.length > MAX_QUOTE_LENGTH)
    throw new Refusal("invalid", `A rule may take ${MAX_QUOTE_LENGTH} characters.`);
  const place = await chosenPlace(call, placeId);
  await requireTrust(call, place);
  await store.transaction(async (tx) => {
    const { db } = tx;
    const thread = await (isRepository(call, place) ? ensureRepositoryThread : ensureChatThread)(db, place);
    const draft: Draft = {
      kind,
      text,
      topic,
      importance,
      quote: kind === "rule" ? text : undefined,
      audience: keptIn(place),
      threadId: thread.id,
      sources: [await recordDeed(call, db, place, "Added a Memory in the console.")],
      replaces: [],
    };
    await lockMemories(db);
    if (await duplicateOf(db, draft))
      throw new Refusal("conflict", `Heddle remembers that in ${placeName(place)} already. Edit that Memory instead.`);
    await ensureMemory(tx, draft, { actor: call.caller.actor });
  });
  return `Remembered in ${placeName(place)}.`;
}
