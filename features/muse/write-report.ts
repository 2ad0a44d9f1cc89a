import { audienceOf, hasWidened } from "../../core/audience/audience.ts";
import type { ReportOrder } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { type Origin, say } from "../../core/effects/effects.ts";
import { outside } from "../../core/events/exposure.ts";
import { lettersAndDigits } from "../../core/markdown/quote.ts";
import { ModelError } from "../../core/models/model.ts";
import type { Lease } from "../../core/queues/worker.ts";
import { trustOf } from "../../core/rights/trust.ts";
import type { Services } from "../../core/services.ts";
import { template } from "../../core/templates.ts";
import { fitting, paragraphs } from "../../core/text.ts";
import { getThread, type Thread } from "../../core/threads/threads.ts";
import { DAY_MS, dayOf, fromNow, MINUTE_MS } from "../../core/time.ts";
import { OWN_FAULT, tellOfFailure } from "../../workers/agent/failure.ts";
import { failureOf } from "../../workers/agent/loop.ts";
import type { Failure } from "../../workers/agent/moves.ts";
import { describeVoice, escapeTags, tagged } from "../../workers/agent/quote.ts";
import { activityOf, type Section } from "./activity.ts";
import { askModel } from "./ask.ts";
import { withCheckedLinks } from "./links.ts";
import type { ReportKind } from "./reports.ts";

const systemPrompt = template<"task" | "voice">("features/muse/report.md");
const taskOf = (name: string) => template(`features/muse/kinds/${name}.md`)({});

const KINDS: Record<ReportKind, { title: string; days: number; task: string }> = {
  digest: { title: "Daily digest", days: 1, task: taskOf("digest") },
  weekly_report: { title: "Weekly report", days: 7, task: taskOf("weekly-report") },
  suggestions: { title: "Suggestions", days: 7, task: taskOf("suggestions") },
};

const BARRED = "I left out a repository that this chat may not read. An admin can join the two in a space.";

async function openOrder({ store: { db } }: Services, lease: Lease) {
  const order = await db.reportOrder.findFirst({ where: { id: lease.id, doneAt: null } });
  if (!order) return;
  const thread = await getThread(db, order.threadId);
  const { eventId, requester } = order;
  const origin: Origin = { thread, eventId, requester, role: { name: "muse", version: 0 } };
  const finish = (work?: (tx: Tx) => Promise<unknown>) =>
    lease.transaction(async (tx) => {
      await tx.db.reportOrder.update({ where: { id: order.id }, data: { doneAt: new Date() } });
      await work?.(tx);
    });
  return { order, thread, origin, finish };
}

/** Returns a time only where it must be written again: after an outage, or for an Audience that has widened. */
export async function writeReport(services: Services, lease: Lease): Promise<Date | undefined> {
  const open = await openOrder(services, lease);
  if (!open) return;
  const { order, thread, origin, finish } = open;
  const isWanted = !thread.muted && (await trustOf(services, order.requester, thread.place)) !== "stranger";
  try {
    const written = isWanted ? await compose(services, lease, order, thread) : undefined;
    const { place } = await getThread(services.store.db, thread.id);
    if (hasWidened(audienceOf(thread.place), place)) return new Date();
    const text = written ?? (isWanted && order.isAwaited ? "There is nothing to report." : undefined);
    const from = { ...origin, exposure: written ? outside("unknown") : [] };
    await finish(async (tx) => text && say(tx, from, text, { unasked: !order.isAwaited }));
  } catch (error) {
    const ending = failureOf(error);
    if (ending.do !== "fail") return;
    // Whoever waits for it is told at once. A Schedule's would otherwise be skipped.
    if (ending.isOutage && !order.isAwaited && order.createdAt > fromNow(-DAY_MS)) return fromNow(5 * MINUTE_MS);
    await giveUpReport(services, lease, ending);
  }
}

export async function giveUpReport(services: Services, lease: Lease, failure: Failure = OWN_FAULT): Promise<void> {
  const open = await openOrder(services, lease);
  const origin = open && { ...open.origin, requester: open.order.isAwaited ? open.order.requester : null };
  if (origin) await open.finish((tx) => tellOfFailure(tx, services.log, origin, failure));
}

/** Undefined when there is nothing to say. A period in which nothing happened costs no model call. */
async function compose(services: Services, lease: Lease, order: ReportOrder, thread: Thread) {
  const { title, days, task } = KINDS[order.kind];
  const since = new Date(order.createdAt.getTime() - days * DAY_MS);
  const { news, background, unread, isBarred } = await activityOf(services, thread, since);
  const warning =
    unread.length > 0 ? `I could not read ${unread.join(", ")}. An admin can check my access there.` : undefined;
  const barred = isBarred && BARRED;
  const withNoNews = paragraphs(warning, order.isAwaited && barred) || undefined;
  if (news.length === 0) return withNoNews;

  const period = `${dayOf(since)} to ${dayOf(order.createdAt)}`;
  const sections = [...news, ...background].filter(({ sources }) => sources.length > 0);
  await services.models.learn("strong");
  const room = Math.min(services.models.limits("strong").contextTokens * 1.5, 60_000);
  const { text: prompt, isPartial } = quoteSections(sections, room);
  const answer = await askModel(services, lease, {
    tier: "strong",
    eventId: order.eventId,
    system: systemPrompt({ task, voice: describeVoice(services, thread).replace("the asker's", "the sources'") }),
    prompt: paragraphs(`The period is ${period}.`, prompt),
  });
  if (answer.cutOff && !answer.text.trim())
    throw new ModelError(
      "invalid",
      "the model reached its output limit before its first word",
      "Raise HEDDLE_STRONG_MAX_OUTPUT_TOKENS.",
    );
  if (["", "nothing"].includes(lettersAndDigits(answer.text))) return withNoNews;
  const urls = new Set(sections.flatMap(({ sources }) => sources.flatMap(({ url }) => url ?? [])));
  const body = withCheckedLinks(answer.text, urls);
  const caveat = (isPartial || answer.cutOff) && "There was more than I could fit in.";
  return body ? paragraphs(order.note, `**${title}, ${period}**`, body, caveat, warning, barred) : withNoNews;
}

/** Short sections leave their room to the long ones. */
function quoteSections(sections: Section[], maxLength: number): { text: string; isPartial: boolean } {
  const quoted = new Map<Section, string>();
  let [room, isPartial] = [maxLength, false];
  for (const section of sections.toSorted((one, other) => one.sources.length - other.sources.length)) {
    const all = section.sources.map(({ line, url }) => escapeTags(`- ${line.trim()}${url ? ` <${url}>` : ""}`));
    const lines = fitting(all, room / (sections.length - quoted.size));
    isPartial ||= section.isPartial === true || lines.length < all.length;
    room -= lines.join("\n").length;
    quoted.set(section, tagged("quote", { of: section.heading }, lines.join("\n")));
  }
  return { text: paragraphs(...sections.map((section) => quoted.get(section))), isPartial };
}
