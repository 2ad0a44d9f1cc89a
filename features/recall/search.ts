import { z } from "zod";
import { RESULT_LABELS } from "../../core/receipts/results.ts";
import { filter } from "../../workers/feature/input.ts";
import type { Call } from "../../workers/feature/operation.ts";
import { readableEvents, showEvents } from "../../workers/operations/events.ts";
import { findEvents, type Narrowed, narrowedBy, narrowing } from "../../workers/operations/narrowing.ts";
import { PAGE_SIZE, seqCursor } from "../../workers/operations/paging.ts";
import { threadAt } from "../../workers/operations/places.ts";
import { reading } from "../../workers/operations/reading.ts";
import { around, type Found, finders, KINDS, type Kind } from "./finders.ts";
import { ID, pageOfId } from "./pages.ts";

/** Of each kind, until one is chosen. */
const FIRST_FEW = 8;

type Group = { kind: Kind; title: string; results: Found[]; next: string | null };

/** An id, a link or `acme/api#42` names one thing. */
async function named(call: Call, q: string): Promise<string | undefined> {
  const [id] = ID.exec(q.toLowerCase()) ?? [];
  const isLink = /^https?:\/\/\S+$/.test(q);
  if (id && (isLink || id.length === q.length)) return pageOfId(call, id);
  if (isLink) return `/activity?link=${encodeURIComponent(q)}`;
  const thread = /\s/.test(q) ? undefined : await threadAt(call, q);
  return thread && `/threads/${thread.id}`;
}

/** Only an Event has a result, and it is found as Activity finds it. */
async function byResult(call: Call, narrowed: Narrowed, before?: bigint): Promise<Group[]> {
  const where = { ...readableEvents(call.caller), actorKind: { not: "self" as const } };
  const { rows, next } = await findEvents(call, narrowed, where, before);
  const results = (await showEvents(call, rows)).map(({ id, text, kind, thread, actorName, receivedAt }) => ({
    href: `/events/${id}`,
    text: around(call, text, narrowed.terms) || kind,
    where: thread?.name,
    author: actorName,
    at: receivedAt,
  }));
  return [{ kind: "event", title: KINDS.event, results, next }];
}

async function byWords(call: Call, narrowed: Narrowed, only: Kind | undefined, before = 0n): Promise<Group[]> {
  const find = await finders(call, narrowed);
  const [skip, size] = only ? [Number(before), PAGE_SIZE] : [0, FIRST_FEW];
  return Promise.all(
    (only ? [only] : kinds).map(async (kind) => {
      const found = await find[kind]({ skip, take: size + 1 });
      const next = found.length > size ? String(skip + size) : null;
      return { kind, title: KINDS[kind], results: found.slice(0, size), next };
    }),
  );
}

const kinds = Object.keys(KINDS) as Kind[];

const input = narrowing.extend({
  kind: filter(z.enum(kinds)),
  before: seqCursor.refine((given = 0n) => given < 2n ** 48n, "that is not a page of this list"),
});

export const searchOperations = {
  /** A few of each kind, or pages of one. A group that has a `next` has more. */
  find: reading(input, async (call, { kind, before, ...given }) => {
    const { q = "", from, to, person, result } = given;
    const href = q ? await named(call, q) : undefined;
    const isAsked = [q, from, to, person, result, kind].some(Boolean);
    const isPaged = Boolean(kind ?? result);
    const shown = { q, href, isAsked, isPaged, kinds: KINDS, results: RESULT_LABELS };
    if (href || !isAsked || (result && kind && kind !== "event")) return { ...shown, groups: [], next: null };
    const narrowed = await narrowedBy(call, given);
    const groups = await (result ? byResult(call, narrowed, before) : byWords(call, narrowed, kind, before));
    return {
      ...shown,
      groups: groups.filter(({ results }) => results.length > 0),
      next: isPaged ? groups[0]?.next : null,
    };
  }),
};
