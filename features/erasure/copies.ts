import { audienceOf, mayRead } from "../../core/audience/audience.ts";
import type { Effect } from "../../core/effects/effect.ts";
import { effectOfKey } from "../../core/events/event.ts";
import { idsOf } from "../../core/ids.ts";
import { BEGAN } from "../../core/journals/pins.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { getThread } from "../../core/threads/threads.ts";
import { withdraw } from "../../workers/router/rewind.ts";
import { saysAll } from "./clauses.ts";
import { erasedSteps, eraseJournal, eraseProducts, interrupt, stepsOf } from "./journal.ts";
import type { Erasure } from "./orders.ts";
import { naming, type Work, workSince } from "./search.ts";
import { foundByTools } from "./steps.ts";
import { eraseInAlerts, eraseInQuotes, eraseInThread } from "./thread.ts";
import { keysOf } from "./tokens.ts";
import { distinct, inUseIn, keptIn } from "./trail.ts";
import { createErase, type Wanted, type Words } from "./words.ts";

/** A deleted message of more terms than this is about too much for one everyday word to give it away. */
const MAX_FOCUSED_TERMS = 12;

/**
 * Follows words from the messages that held them: to the work that read those, to what that work wrote, and to the
 * work that read that in turn. It goes by who was shown what, and never by the words alone, so it cannot be used to
 * reach another Thread's.
 */
export class Copies {
  readonly #markers = new Set<string>();
  /** Threads whose conversation held the words, so that any work there may have read them. */
  readonly #carriers = new Set<string>();
  /** Threads whose tasks, Schedules and notices have yet to be looked at. */
  readonly #due = new Set<string>();
  /** Events whose work has read the words, and may have passed them to other work for the same Event. */
  readonly #causes: Set<string>;
  readonly #touched = new Set<string>();
  readonly #kept = new Map<string, Promise<Words[]>>();
  #unsought: string[] = [];
  #homes: string[] = [];
  #hasOtherBusiness = false;
  /** A deleted message of Heddle's only told of a task or a Memory, and was never its source. */
  #isOwn = false;
  #sparesWork = true;
  #isComplete = true;

  constructor(
    private readonly services: Services,
    private readonly lease: Pick<Lease, "transaction" | "signal" | "progressed">,
    private readonly erasure: Erasure,
    private readonly wanted: Wanted,
  ) {
    this.#causes = new Set(erasure.eventIds);
  }

  get #db() {
    return this.services.store.db;
  }

  /** Says whether it is done, which it is not while a tool that cannot be run twice is at work on the words. */
  async erase(): Promise<boolean> {
    const { lease, erasure, wanted } = this;
    await this.#begin();
    const kept = await Promise.all(this.#homes.map((id) => this.#keptIn(id)));
    const inQuotes = createErase(wanted, kept.flat(), wanted.answers);
    await this.#follow(await lease.transaction((tx) => eraseInQuotes(tx, erasure, this.#homes, inQuotes)));

    const seen = new Set<string>();
    do {
      const all = await workSince(this.#db, erasure.since);
      const named = await naming(this.#db, all, this.#unsought.splice(0));
      for (const work of all) {
        const isNear = this.#carriers.has(work.threadId) || this.#causes.has(work.eventId);
        if (!named.has(work.id) && (seen.has(work.id) || !isNear)) continue;
        seen.add(work.id);
        await this.#eraseInWork(work);
      }
      for (const threadId of this.#due) await this.#eraseInThread(threadId);
    } while (this.#unsought.length > 0 || this.#due.size > 0);

    const names = distinct(this.#touched, erasure.eventIds);
    await lease.transaction((tx) => eraseInAlerts(tx, erasure.since, names, createErase(wanted, [])));
    return this.#isComplete;
  }

  async #begin(): Promise<void> {
    const { services, erasure } = this;
    const events = await this.#db.event.findMany({ where: { id: { in: erasure.eventIds } } });
    this.#homes = distinct(events.flatMap(({ threadId }) => threadId ?? []));
    for (const id of this.#homes) this.#carriers.add(id);
    this.#hasOtherBusiness = events.some(({ text }) => keysOf(text).length > 0);
    this.#isOwn = erasure.kind === "deletion" && events.some(({ subject }) => effectOfKey(subject ?? ""));
    // Work that a deleted request began has its words from that request.
    this.#sparesWork = erasure.kind !== "deletion" || events.every(({ outcome }) => outcome === "ignore");
    await this.#follow(erasure.markers);

    // Chats that follow a repository are told of its Events, and a report is written from all that its readers may read.
    const told = await this.#db.effect.findMany({ where: { eventId: { in: erasure.eventIds } }, distinct: "threadId" });
    for (const id of [...this.#homes, ...told.map(({ threadId }) => threadId)]) this.#due.add(id);
    const homes = await Promise.all(this.#homes.map((id) => getThread(this.#db, id)));
    const reports = await this.#db.reportOrder.groupBy({ by: "threadId", where: { doneAt: { gte: erasure.since } } });
    const where = { id: { in: reports.map(({ threadId }) => threadId) } };
    for (const { place, id } of await this.#db.thread.findMany({ where, include: { place: true } }))
      for (const home of homes)
        if (await mayRead(services, audienceOf(place), audienceOf(home.place))) this.#due.add(id);
  }

  /** What has been changed may have been shown elsewhere. It is stored, as a second try would find it erased already. */
  async #follow(names: string[]): Promise<void> {
    const news = names.filter((name) => !this.#markers.has(name));
    if (news.length === 0) return;
    for (const name of news) this.#markers.add(name);
    this.#unsought.push(...news);
    await this.#db.erasure.updateMany({ where: { id: this.erasure.id }, data: { markers: [...this.#markers] } });
    const OR = [{ id: { in: news } }, { url: { in: news }, kind: "opened" as const }];
    for (const { threadId } of await this.#db.event.findMany({ where: { OR }, select: { threadId: true } })) {
      if (!threadId || this.#carriers.has(threadId)) continue;
      this.#carriers.add(threadId);
      this.#due.add(threadId);
    }
    // `open` shows a whole Thread under its own id.
    await this.#follow([...this.#carriers]);
  }

  #keptIn(threadId: string): Promise<Words[]> {
    const kept =
      this.#kept.get(threadId) ??
      Promise.all([
        keptIn(this.#db, threadId),
        ...(this.#sparesWork ? [inUseIn(this.#db, threadId, this.wanted)] : []),
      ]);
    this.#kept.set(threadId, kept);
    return kept;
  }

  async #eraseInThread(threadId: string): Promise<void> {
    const { lease, erasure, wanted } = this;
    this.#due.delete(threadId);
    const kept = await this.#keptIn(threadId);
    const erase = createErase(wanted, kept);
    const versions = erasure.texts.map(keysOf);
    const tells = (key: string) => wanted.rare.has(key) && !kept.some(({ terms }) => terms.has(key));
    // A few words in common do not make it a copy.
    const inStanding = async (text: string) => {
      const keys = keysOf(text);
      return keys.some(tells) || saysAll(new Set(keys), versions) ? erase(text) : text;
    };
    // One that was told again rests on a message of its own.
    const inMemories = async (text: string) =>
      keysOf(text).every((key) => kept[0]?.terms.has(key)) ? text : inStanding(text);
    const spare = async (text: string) => text;
    const erasers = this.#isOwn
      ? { erase, inWork: spare, inMemories: spare }
      : { erase, inWork: erasure.kind === "deletion" ? erase : inStanding, inMemories };
    await this.#follow(await lease.transaction((tx) => eraseInThread(tx, erasure, threadId, erasers)));
  }

  async #eraseInWork(work: Work): Promise<void> {
    const { lease, erasure, wanted } = this;
    lease.signal.throwIfAborted();
    const [steps, session, requests] = await Promise.all([
      stepsOf(this.#db, work.id),
      this.#db.session.findUnique({ where: { id: work.id } }),
      this.#db.event.findMany({
        where: { OR: [{ id: work.eventId }, { inboxItems: { some: { readBy: work.id, kind: { not: "context" } } } }] },
      }),
    ]);
    const kept = [...(await this.#keptIn(work.threadId)), foundByTools(steps, wanted.words.terms, this.#markers)];
    const [careful, thorough] = [createErase(wanted, kept), createErase(wanted, kept, wanted.answers)];
    const wasAsked = requests.some(({ id }) => erasure.eventIds.includes(id));
    const isFocused =
      erasure.kind === "memory" || (wasAsked && erasure.kind === "deletion") || wanted.own.size <= MAX_FOCUSED_TERMS;
    const markers = this.#markers;
    const erasers = {
      markers,
      ofCopy: createErase(wanted, [], wanted.answers),
      ofMessage: isFocused ? thorough : careful,
      ofRest: careful,
    };

    const hasRead =
      wasAsked ||
      (await erasedSteps(steps, erasers)).size > 0 ||
      (session && (await careful(session.brief)) !== session.brief);
    // Work with no Steps yet may be holding a prompt that it has just read.
    if (!hasRead && !(work.isLive && steps.length === 0)) return;
    const last = steps.at(-1);
    if (work.isLive && last?.kind === "pin" && last.name === BEGAN) {
      this.#isComplete = false;
      return;
    }

    // Only an answer about the words can give them away in one everyday word.
    const isHome = this.#homes.includes(work.threadId);
    const asked = requests.flatMap(({ text }) => keysOf(text));
    // "Say that again" has no topic but its Thread's.
    const isOnTopic = wasAsked || asked.some((key) => wanted.answers.has(key)) || (isHome && asked.length <= 1);
    const hasOwnAim = session && (work.isLive || (this.#hasOtherBusiness && (wasAsked || isHome)));
    const inPassing = isHome && !session ? createErase(wanted, kept, wanted.points) : careful;
    const ofRest = !isFocused || hasOwnAim ? careful : isOnTopic ? thorough : inPassing;
    const changed = await lease.transaction(async (tx) => {
      if (work.isLive) await interrupt(tx, work);
      // The deletion may have yet to be admitted, and the Turn must not go on meanwhile.
      if (work.isLive && wasAsked && !session && requests.every(({ text }) => text === ""))
        await withdraw(tx, this.services, work.threadId, idsOf(requests));
      await eraseJournal(tx.db, work, { ...erasers, ofRest }, wasAsked && erasure.kind !== "edit");
      return eraseProducts(tx, work, ofRest);
    });
    lease.progressed();
    if (!this.#touched.has(work.id)) this.#due.add(work.threadId);
    this.#touched.add(work.id);
    this.#causes.add(work.eventId);
    await this.#follow([...changed, ...(await this.#opened(work))]);
  }

  /** The issues and pull requests that it opened, whose words come back as Events of their own Threads. */
  async #opened({ id }: Work): Promise<string[]> {
    const effects = (await this.#db.effect.findMany({ where: { journalId: id } })) as Effect[];
    return effects.flatMap(({ content, sent }) =>
      content.kind === "issue" || content.kind === "pull" ? (sent[0]?.url ?? []) : [],
    );
  }
}
