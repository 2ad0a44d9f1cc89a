import type { IncomingEvent } from "../../../../core/events/event.ts";
import { isOwn } from "./identity.ts";
import { actorOf, namesIn, parentOf, type Reading } from "./messages.ts";
import { without } from "./mrkdwn.ts";
import { placeOf } from "./normalise-messages.ts";
import type { Command, Press } from "./payloads.ts";
import { CHANNEL, isDm, sentId, threadOf, timeOf } from "./threads.ts";

/** The Events of one delivery, and what goes back with its acknowledgement. */
export type Taken = { events: IncomingEvent[]; answer?: object };

export async function pressed(reading: Reading, { user, channel, message, actions: [action] }: Press): Promise<Taken> {
  if (!isOwn(message, reading.self)) return { events: [] };
  const [place, actor] = await Promise.all([placeOf(reading, channel.id, user.id), actorOf(reading, user.id)]);
  const event: IncomingEvent = {
    key: `${place.id}:press:${user.id}:${action.action_ts}`,
    channel: CHANNEL,
    thread: threadOf(place, parentOf(message)),
    kind: "message",
    actor,
    text: action.value,
    ask: action.value,
    details: { pressed: true, replyTo: sentId(channel.id, message.ts) },
    sentAt: timeOf(action.action_ts),
  };
  return { events: [event] };
}

const privately = (text: string) => ({ response_type: "ephemeral", text });

/**
 * A slash command is no message, so it has no thread. It is answered at the top level of the channel where it was
 * typed, or in its writer's DM with Heddle when that is a place where Heddle cannot speak.
 */
export async function normaliseCommand(reading: Reading, command: Command): Promise<Taken> {
  const { people, places, self, deadline } = reading;
  const { text, user_id: userId, channel_id: origin } = command;
  const [isJoined, dm, actor, names] = await Promise.all([
    isDm(origin) ? false : places.isJoined(origin, deadline),
    deadline(people.dm(userId)),
    actorOf(reading, userId),
    namesIn(reading, text),
  ]);
  if (isJoined === undefined) {
    const note = `Slack was slow to tell me about this conversation, so I did nothing. Try again: ${command.command} ${text}`;
    return { events: [], answer: privately(note) };
  }
  const channel = isJoined ? origin : dm;
  if (!channel) return { events: [], answer: privately("Slack would not open our DM, so I did nothing. Try again.") };

  const ask = without(text, self.user_id, names) || "help";
  const event: IncomingEvent = {
    key: `${CHANNEL}:command:${command.trigger_id}`,
    channel: CHANNEL,
    thread: threadOf(await placeOf(reading, channel, userId)),
    kind: "message",
    actor,
    text: ask,
    ask,
    sentAt: new Date(),
  };
  // `in_channel` makes Slack show the command above its answer. In a DM, that would come back as a second request.
  if (isJoined) return { events: [event], answer: { response_type: "in_channel" } };
  const note =
    channel === origin ? `${command.command} ${text}` : "I am not in this conversation, so I will answer in our DM.";
  return { events: [event], answer: privately(note) };
}
