import { type Drafter, unfinished } from "../../../../core/channels/drafter.ts";
import { hashOf } from "../../../../core/hash.ts";
import { unlinked } from "../../../../core/links/loose.ts";
import { sparingly } from "../../../../core/queues/behind.ts";
import { type Part, renderer, renderParts } from "./render.ts";
import { inChat, put, rateIn, type Sending, styledOrPlain } from "./send.ts";
import { destinationOf, isGroup } from "./threads.ts";

/** A DM has previews, which go when a message comes or after 30 s. In a group a draft is a message that is edited. */
export function drafterFor(sending: Sending): Drafter {
  const { chat } = destinationOf(sending.thread);
  const show = isGroup(chat) ? asMessage(sending) : asPreview(sending);
  return {
    everyMs: rateIn(chat).everyMs,
    isMessage: isGroup(chat),
    // It shares the chat's limit with replies, and leaves them half of each burst.
    show: (draft, signal) => sparingly(() => show(draft, signal)),
  };
}

type Show = NonNullable<Drafter["show"]>;

async function partsOf(markdown: string): Promise<Part[]> {
  await renderer.prepare(markdown);
  return renderParts(markdown);
}

function asMessage(sending: Sending): Show {
  let isFull = false;
  return async ({ text, sent, replyTo }, signal) => {
    const [part, second] = await partsOf(unfinished(text));
    const replaces = sent ?? undefined;
    if (!part || (replaces && second && isFull)) return replaces;
    const message = await inChat(sending, (target) => put(sending.call, target, { part, replyTo, replaces }, signal));
    isFull = second !== undefined;
    return message;
  };
}

/** A preview takes no `link_preview_options`, so it holds no link. */
function asPreview(sending: Sending): Show {
  return async ({ id, text }, signal) => {
    const part = (await partsOf(unlinked(text))).at(-1);
    // Changes under one number are animated.
    const draft_id = Number.parseInt(hashOf(id).slice(0, 7), 16) + 1;
    if (!part) return;
    await inChat(sending, (target) =>
      styledOrPlain(part, (words) => sending.call("sendMessageDraft", { ...target, ...words, draft_id }, signal)),
    );
  };
}
