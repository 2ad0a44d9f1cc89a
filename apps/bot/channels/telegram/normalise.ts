import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import type { IncomingEvent } from "../../../../core/events/event.ts";
import { hashOf } from "../../../../core/hash.ts";
import { HOUR_MS } from "../../../../core/time.ts";
import type { Call } from "./api.ts";
import { wordsOf } from "./entities.ts";
import type { Identity } from "./identity.ts";
import { messageEvent } from "./messages.ts";
import { type Chat, type Envelope, type Membership, type Message, type Press, update } from "./payloads.ts";
import { CHANNEL, isGroup, personOf, placeOf, sentOf, threadOf } from "./threads.ts";
import type { Upgrades } from "./upgrades.ts";

/** Resolves once the update is stored. Taking one twice changes nothing. */
export type Take = (envelope: Envelope) => Promise<void>;

/** Long after, an edit is a tidying, even of a request that never reached Heddle. */
const EDIT_WINDOW_MS = HOUR_MS;
const lastAsk = z.object({ message: z.int() });

export function createIntake(call: Call, host: ChannelHost, identity: Identity, upgrades: Upgrades): Take {
  const locate = async (chat: Chat, asOf: Date) => placeOf(chat, await upgrades.firstId(chat.id), asOf);
  const read = async (message: Message) =>
    messageEvent(message, await locate(message.chat, message.edit_date ?? message.date), await identity.bot());

  // An edit comes without the old text. But a message later than the group's last request cannot have been one.
  const lastAskKey = ({ chat }: Message) => `last-ask:${identity.id}:${chat.id}`;
  const noteAsk = (message: Message) => host.save(lastAskKey(message), { message: message.message_id });
  async function followsLastAsk(message: Message): Promise<boolean> {
    if (!isGroup(message.chat.id)) return false;
    return message.message_id > (lastAsk.safeParse(await host.load(lastAskKey(message))).data?.message ?? 0);
  }

  async function takeMessage(message: Message): Promise<void> {
    const { chat, migrate_to_chat_id: to, migrate_from_chat_id: from } = message;
    if (to || from) await upgrades.record(from ?? chat.id, to ?? chat.id);
    const event = await read(message);
    if (event.ask !== undefined && (await followsLastAsk(message))) await noteAsk(message);
    await host.receive([event]);
  }

  async function takeEdit(message: Message): Promise<void> {
    // A live location is edited every few seconds.
    if (message.location && !wordsOf(message).text) return;
    const written = await read(message);
    const sentAt = message.edit_date ?? message.date;
    const isRecent = Number(sentAt) - Number(message.date) < EDIT_WINDOW_MS;
    const isNewAsk = written.ask !== undefined && isRecent && (await followsLastAsk(message));
    const key = `${written.key}:edit:${hashOf([Number(sentAt), written.text]).slice(0, 16)}`;
    const ask = isNewAsk ? written.ask : undefined;
    await host.receive([{ ...written, key, kind: "edit", subject: written.key, ask, sentAt }]);
    if (isNewAsk) await noteAsk(message);
  }

  async function takePress({ id, from, message, data }: Press): Promise<void> {
    const sentAt = new Date();
    // The message may be old, and Telegram dates one that it no longer has to 1970.
    const thread = threadOf(await locate(message.chat, message.date), message);
    const details = { pressed: true, replyTo: sentOf(message.chat.id, message.message_id).id };
    const press = { key: `${CHANNEL}:${identity.id}:press:${id}`, channel: CHANNEL, thread, details, sentAt };
    await host.receive([{ ...press, kind: "message", actor: personOf(from, identity.id), text: data, ask: data }]);
    // This only stops the button's spinner, so no other update waits for it.
    call("answerCallbackQuery", { callback_query_id: id }).catch((err: unknown) =>
      host.log.debug({ err }, "A button's press could not be acknowledged"),
    );
  }

  async function takeMembership({ chat, from, date, new_chat_member }: Membership, base: IncomingEvent) {
    const isIn = new_chat_member.is_member ?? !["left", "kicked"].includes(new_chat_member.status);
    const place = await locate(chat, date);
    if (isIn) await host.join([place]);
    else if ((await upgrades.currentId(chat.id)) === chat.id) await host.leave({ chat: place.address.chat ?? chat.id });
    const text = isIn ? `Let Heddle into ${place.name}.` : `Removed Heddle from ${place.name}.`;
    await host.receive([{ ...base, kind: "installation", actor: personOf(from, identity.id), text, sentAt: date }]);
  }

  return async (envelope) => {
    const { data, error } = update.safeParse(envelope);
    if (data?.message) return takeMessage(data.message);
    if (data?.edited_message) return takeEdit(data.edited_message);
    if (data?.callback_query) return takePress(data.callback_query);

    const { update_id, ...fields } = envelope;
    const other: IncomingEvent = {
      key: `${CHANNEL}:${identity.id}:update:${update_id}`,
      channel: CHANNEL,
      kind: "other",
      actor: { id: `${CHANNEL}:telegram`, name: "Telegram", kind: "bot" },
      text: `Sent an update that Heddle ${error ? "cannot read" : "does not use"}: ${Object.keys(fields)[0]}.`,
      sentAt: new Date(),
    };
    if (data?.my_chat_member) return takeMembership(data.my_chat_member, other);
    if (error) host.log.warn({ update: update_id, err: error }, "Unreadable Telegram update");
    await host.receive([other]);
  };
}
