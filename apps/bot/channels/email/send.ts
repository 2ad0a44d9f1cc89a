import { z } from "zod";
import type { Write } from "../../../../core/channels/channel.ts";
import type { Db } from "../../../../core/database/client.ts";
import type { Effect, Sent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Event } from "../../../../core/events/event.ts";
import type { Log } from "../../../../core/logs/log.ts";
import { oneLine } from "../../../../core/text.ts";
import type { Thread } from "../../../../core/threads/threads.ts";
import { SECOND_MS } from "../../../../core/time.ts";
import { position } from "./files.ts";
import { addFlags, INBOX, locate, search, withImap } from "./imap.ts";
import type { Account } from "./oauth.ts";
import { render, verbatim } from "./render.ts";
import { type Letter, submit } from "./smtp.ts";
import { peopleOf, sharedAddressOf } from "./threads.ts";

type Sending = { db: Db; log: Log; accounts: Account[] };

/** Some services give a mail a Message-ID of their own. */
const MARKER = "X-Heddle-Effect";

const answered = position.extend({ from: z.string().nullable(), references: z.string() });

const nothing = (sent: Sent): Write => ({ recovery: "repeat", send: async () => sent });

export function plan(sending: Sending, effect: Effect, thread: Thread, replaces?: Sent): Write[] {
  const { content } = effect;
  const shared = sharedAddressOf(thread.place);
  const account = sending.accounts.find(({ address, isShared }) => (shared ? address === shared : !isShared));
  if (!account) throw new OutsideError("not_found", "This Thread's mailbox is no longer connected");
  const mail = (body: Partial<Letter>) => [mailWrite(sending, account, effect, thread, body)];
  switch (content.kind) {
    case "message":
      if (content.approved) return mail({ ...content.approved, cc: [], ...verbatim(content.text) });
      // A later version is worth a mail of its own only if it asks for something.
      return replaces && !content.buttons ? [nothing(replaces)] : mail(render(content.text, content.buttons));
    case "file":
      return mail({
        text: `Attached: ${content.name}`,
        attachments: [{ filename: content.name, content: content.text }],
      });
    case "label":
      return [labelWrite(sending, account, effect, content.add)];
    case "reaction":
    case "removal":
      return [nothing({ id: "" })];
    default:
      throw new OutsideError("invalid", `Mail takes messages and files, but no ${content.kind}`);
  }
}

/** The mail that an Effect answers. In a chain, that is otherwise the latest. */
async function mailAnswered(db: Db, { threadId, eventId }: Effect, { isChain = false } = {}) {
  const [event] = await db.read<Pick<Event, "details">>`
    SELECT details FROM "Event" WHERE "threadId" = ${threadId} AND details ? 'message' AND (${isChain} OR id = ${eventId})
    ORDER BY id = ${eventId} DESC, seq DESC LIMIT 1`;
  return answered.safeParse(event?.details.message).data;
}

/**
 * SMTP cannot be asked what it took. So the mailbox is sent a copy in the same transaction, and after a crash that
 * copy says that the mail has gone.
 */
function mailWrite(
  { db, log }: Sending,
  account: Account,
  effect: Effect,
  thread: Thread,
  body: Partial<Letter>,
): Write {
  const { address } = account;
  const id = `<${effect.id}@${address.split("@")[1]}>`;

  async function compose(): Promise<Letter> {
    const people = peopleOf(thread.place);
    if (people.length === 0 && !body.to)
      throw new OutsideError("invalid", "Heddle answers no unverified or automatic mail");
    const isChain = thread.kind !== "chat";
    const parent = await mailAnswered(db, effect, { isChain });
    const asker = people.filter((each) => each === parent?.from);
    const to = asker.length > 0 ? asker : people;
    const opening = oneLine(
      body.text
        ?.trim()
        .split("\n", 1)[0]
        ?.replace(/[*`#\\]/g, "") ?? "",
      70,
    );
    return {
      to,
      cc: people.filter((each) => !to.includes(each)),
      subject: parent || isChain ? `Re: ${thread.title}` : opening,
      inReplyTo: parent?.messageId,
      references: parent && `${parent.references} ${parent.messageId ?? ""}`.trim(),
      messageId: id,
      headers: { [MARKER]: effect.id },
      copyTo: address,
      ...body,
    };
  }

  return {
    recovery: "look_up",
    async send(signal) {
      const refused = await submit(account, await compose(), signal);
      if (refused.length > 0) log.warn({ refused, effectId: effect.id }, "The SMTP server refused some recipients");
      return { id };
    },
    find: () =>
      withImap(account, AbortSignal.timeout(20 * SECOND_MS), async (client) => {
        const others = (await client.list()).filter(({ specialUse }) =>
          ["\\Sent", "\\Junk"].includes(specialUse ?? ""),
        );
        for (const folder of [INBOX, ...others.map(({ path }) => path)]) {
          await client.mailboxOpen(folder, { readOnly: true });
          const copies = await search(client, {
            or: [{ header: { "message-id": id } }, { header: { [MARKER]: effect.id } }],
          });
          if (copies.length > 0) return { id };
        }
      }),
    retract: () => Promise.reject(new OutsideError("invalid", "A mail cannot be taken back")),
  };
}

/** A keyword, which many clients show as a tag. All of them show a flag. */
function labelWrite({ db }: Sending, account: Account, effect: Effect, labels: string[]): Write {
  const flags = labels.flatMap((label) => [label.replace(/\W+/g, "_"), ...(label === "urgent" ? ["\\Flagged"] : [])]);
  return {
    recovery: "repeat",
    async send(signal) {
      const mail = await mailAnswered(db, effect);
      if (mail)
        await withImap(account, signal, async (client) => addFlags(client, await locate(client, mail), flags)).catch(
          (error: OutsideError) => {
            // One of the inbox's people has dealt with it already.
            if (error.kind !== "not_found") throw error;
          },
        );
      return { id: mail?.messageId ?? "" };
    },
  };
}
