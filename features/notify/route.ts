import { type Audience, audienceOf, mayRead } from "../../core/audience/audience.ts";
import type { Recipient } from "../../core/effects/effect.ts";
import { writeMarkdown } from "../../core/markdown/write.ts";
import { addressed } from "../../core/messages/addressed.ts";
import { directThread } from "../../core/messages/direct.ts";
import { nameOf, type Person, personOf } from "../../core/people/accounts.ts";
import { channelOf, type Services } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";
import { type Thread, threadName } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import { asNow } from "../../workers/tools/people.ts";

/** Who has something passed on, from where, and for which Audience the words were written. */
export type Sender = { requester: string; thread: Thread; audience: Audience };

/** How a person is reached. `to` is whom to mention there. `isWider`: they may not read the sender's Thread. */
export type Route = { thread: Thread; to?: Recipient; isWider: boolean; isSelf: boolean };

type Wish = { by?: "dm" | "mention"; on?: Thread };

/** Someone who has taken part in this Thread is mentioned here. Anyone else gets a DM, where they have one. */
export async function routeTo(
  services: Services,
  sender: Sender,
  recipient: Recipient,
  { by, on }: Wish = {},
): Promise<Route> {
  const { db } = services.store;
  const { requester, thread, audience } = sender;
  const person = await personOf(db, recipient.id);
  const isSelf = person.accounts.includes(requester);
  const here = await mentionIn(services, thread, person, recipient);
  const isWider = async ({ place }: Thread) => !(await mayRead(services, audienceOf(place), audience));

  async function byMention() {
    if (!on || on.id === thread.id) return here && { ...here, isWider: false };
    const there = await mentionIn(services, on, person, recipient);
    return there && { ...there, isWider: await isWider(on) };
  }
  async function byDm() {
    const direct = await directThread(services, person);
    if (!direct) return;
    // Where each message names its readers, Heddle writes unapproved only to those who asked.
    const isUnasked = !isSelf && channelOf(services, direct.place).readersOf !== undefined;
    return { thread: direct, isWider: isUnasked || (!here && (await isWider(direct))) };
  }
  const tookPart = async () =>
    (await db.event.count({ where: { threadId: thread.id, actor: { in: person.accounts } } })) > 0;
  const isHere = on !== undefined || thread.place.owner !== null || (!isSelf && (await tookPart()));
  const ways = by ? [by === "dm" ? byDm : byMention] : isHere ? [byMention, byDm] : [byDm, byMention];
  for (const way of ways) {
    const route = await way();
    if (route) return { ...route, isSelf };
  }
  const faults = [
    by !== "mention" &&
      "they have no DM with Heddle, which takes a chat account that is linked to this one or has written to it",
    by !== "dm" && `they cannot be mentioned in ${threadName(on ?? thread)}`,
  ];
  const fix = by ? "Leave out `by` to reach them as they can be reached." : "Tell the asker so.";
  throw new Refusal(
    "not_found",
    `${recipient.name} cannot be reached: ${faults.filter(Boolean).join(", and ")}. ${fix}`,
  );
}

/** Nothing unless they can read it. In their own DM they need no mention. */
async function mentionIn(services: Services, thread: Thread, { accounts }: Person, recipient: Recipient) {
  const { db } = services.store;
  const { place } = thread;
  if (place.owner) return accounts.includes(place.owner) ? { thread } : undefined;
  for (const id of accounts.filter((each) => each.startsWith(`${place.channel}:`))) {
    if (!(await channelOf(services, place).isReader?.(id, place))) continue;
    const name = id === recipient.id ? recipient.name : (await nameOf(db, id)).replace(`${place.channel}:`, "");
    return { thread, to: await asNow(db, { id, name }) };
  }
}

/** Outside the Thread where it was asked for, a message says whose it is, so that nobody takes it for Heddle's word. */
export async function messageOn(services: Services, sender: Sender, route: Route, text: string) {
  const { thread, to, isSelf, isWider } = route;
  const words = (value: string) => ({ type: "text", value }) as const;
  const { url, place } = sender.thread;
  const name = words(threadName(sender.thread));
  const isNamed = !isWider && !place.owner && thread.id !== sender.thread.id;
  const source = isNamed ? [words(" in "), url ? { type: "link" as const, url, children: [name] } : name] : [];
  const asker = isSelf ? "you" : await nameOf(services.store.db, sender.requester);
  const note =
    thread.place.owner !== null &&
    thread.id !== sender.thread.id &&
    writeMarkdown({ type: "emphasis", data: { marker: "*" }, children: [words(`Asked for by ${asker}`), ...source] });
  return addressed(services, thread, to, paragraphs(text, note));
}
