import type { IsStored } from "../../../../core/channels/channel.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { IncomingEvent } from "../../../../core/events/event.ts";
import type { Place } from "../../../../core/places/places.ts";
import { counted } from "../../../../core/text.ts";
import { DAY_MS, dayOf, type Span } from "../../../../core/time.ts";
import { isRefusal } from "./errors.ts";
import { eventsOf, pagesOf, readingOf } from "./history.ts";
import type { Message } from "./payloads.ts";
import { channelOfPlace, isDm, NEVER, threadOf, timeOf } from "./threads.ts";
import type { Workspace } from "./workspace.ts";

/** Slack lists a thread under the time of its first message, however late its replies. */
const THREADS_LIVE_MS = 30 * DAY_MS;
const MAX_MESSAGES = 2000;
/** Each costs a call, of the fifty a minute that answers need too. */
const MAX_THREADS = 30;

export async function* readBack(
  workspace: Workspace,
  stored: Place,
  { since, until }: Span,
  isStored: IsStored,
): AsyncGenerator<IncomingEvent[], string | undefined> {
  const { api, places } = workspace;
  const channel = channelOfPlace(stored);
  const reading = await readingOf(workspace);
  const own = { ...stored, owner: stored.owner ?? undefined, address: { channel }, asOf: NEVER };
  const place = isDm(channel) ? own : (await places.lookUp(channel)).place;
  const roots: Message[] = [];
  const horizon = new Date(Number(since) - THREADS_LIVE_MS);
  for await (const page of pagesOf(api, { channel }, horizon, until)) {
    if (roots.push(...page) >= MAX_MESSAGES) break;
  }
  const isSince = (ts?: string) => ts !== undefined && timeOf(ts) >= since;
  const wanted = roots.filter(({ ts, latest_reply }) => isSince(ts) || isSince(latest_reply));
  yield await eventsOf(reading, place, wanted.toReversed());

  let [read, unread] = [0, 0];
  for (const { ts, reply_count: replies } of wanted) {
    // The first message of a thread in a DM is kept at the top level.
    if (!replies || (await isStored(threadOf(place, ts).key, replies + (isDm(channel) ? 0 : 1)))) continue;
    const thread = read++ < MAX_THREADS && (await readThread(workspace, channel, ts));
    if (thread) yield await eventsOf(reading, place, thread);
    else unread += 1;
  }
  const oldest = roots.length >= MAX_MESSAGES ? roots.at(-1)?.ts : undefined;
  const gaps = [
    oldest &&
      isSince(oldest) &&
      `Slack was read only back to ${timeOf(oldest).toISOString()}: give that as \`until\` for more.`,
    `Replies in threads begun before ${dayOf(oldest ? timeOf(oldest) : horizon)} are here only if Heddle heard them.`,
    unread > 0 &&
      `Replies in ${counted(unread, "thread")} are not fetched yet: \`wait\` a minute, and call again for more.`,
  ];
  return gaps.filter(Boolean).join(" ");
}

/** Nothing while Slack's rate limit holds. */
async function readThread({ api }: Workspace, channel: string, ts: string): Promise<Message[] | undefined> {
  const found: Message[] = [];
  try {
    for await (const page of pagesOf(api, { channel, thread_ts: ts })) found.push(...page);
  } catch (error) {
    if (error instanceof OutsideError && error.kind === "rate_limit") return;
    if (!isRefusal(error, "thread_not_found")) throw error;
  }
  return found;
}
