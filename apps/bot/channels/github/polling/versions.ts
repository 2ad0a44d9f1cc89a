import { z } from "zod";
import type { IncomingEvent } from "../../../../../core/events/event.ts";
import { ignoring } from "../errors.ts";
import { ACTOR, actor } from "../graph-shapes.ts";
import type { Origin } from "../normalise.ts";
import type { Changes } from "../normalise-items.ts";
import { type Comment, time, user } from "../payloads.ts";
import { actorOf } from "../threads.ts";
import { originOf, type Poll } from "./feed.ts";

// REST tells neither who edited a text nor what it said before, and anyone who may write can edit anyone's.
// GraphQL has each version, so a text's life is told as its webhooks would have told it.

const MAX_VERSIONS = 20;
const MAX_NODES = 50;
const QUERY = `query ($ids: [ID!]!) { nodes(ids: $ids) { ... on Comment {
  userContentEdits(first: ${MAX_VERSIONS}) { nodes { editedAt diff editor ${ACTOR} } }
} } }`;

/** `diff` is the whole text, or null where that version has been deleted. */
const version = z.object({ editedAt: time, diff: z.string().nullable(), editor: actor });
const node = z.object({ userContentEdits: z.object({ nodes: version.array() }) });
const answer = z.object({ nodes: node.nullable().catch(null).array() });

type Version = z.infer<typeof version>;
type Writing = Pick<Comment, "node_id" | "body" | "user" | "created_at" | "updated_at">;

type Replay<Row> = {
  since: number;
  /** By default, `since`. */
  writtenSince?: number;
  /** The webhook's action for a new text. */
  action: string;
  tell: (row: Row, changes: Changes, origin: Origin) => IncomingEvent[];
};

/** The Events of these texts being written and edited. */
export async function replay<Row extends Writing>(poll: Poll, rows: Row[], how: Replay<Row>): Promise<IncomingEvent[]> {
  const { since, writtenSince = since, action, tell } = how;
  const histories = await historiesOf(poll, rows.filter(mayBeEdited));
  return rows.flatMap((row) => {
    const isNew = row.created_at.getTime() >= writtenSince;
    // An old issue is updated by much else than an edit of its text.
    const unknown = isNew || action !== "opened" ? unattributed(row) : [];
    const versions = versionsOf(row, mayBeEdited(row) ? (histories.get(row.node_id) ?? unknown) : [], poll.slug);
    return versions.flatMap(({ editedAt, diff, editor }, index) => {
      const then = { ...row, body: diff ?? "", updated_at: editedAt };
      if (index === 0) return isNew ? tell(then, undefined, originOf(poll, action, editor, editedAt)) : [];
      if (diff === null || editedAt.getTime() < since) return [];
      // With no earlier text to compare, the edit adds no mention.
      const changes = { body: { from: versions[index - 1]?.diff ?? diff } };
      return tell(then, changes, originOf(poll, "edited", editor, editedAt));
    });
  });
}

const mayBeEdited = ({ created_at, updated_at }: Writing) => created_at.getTime() !== updated_at?.getTime();

const unattributed = ({ body, created_at, updated_at }: Writing): Version[] => [
  { editedAt: created_at, diff: null, editor: user.parse(null) },
  { editedAt: updated_at ?? created_at, diff: body, editor: user.parse(null) },
];

/** The text as it was written, and then each edit. */
function versionsOf(row: Writing, history: Version[], slug: string): Version[] {
  const written = (diff: string | null) => ({ editedAt: row.created_at, diff, editor: row.user });
  const [oldest, ...edits] = history;
  if (!oldest) return [written(row.body)];
  const isOriginal = history.length < MAX_VERSIONS && actorOf(oldest.editor, slug).id === actorOf(row.user, slug).id;
  return isOriginal ? [written(oldest.diff), ...edits] : [written(null), oldest, ...edits];
}

/** Oldest first, and empty for a text that was never edited. One that GitHub will not tell of is left out. */
async function historiesOf({ client, signal }: Poll, rows: Writing[]): Promise<Map<string, Version[]>> {
  const histories = new Map<string, Version[]>();
  for (let start = 0; start < rows.length; start += MAX_NODES) {
    const ids = rows.slice(start, start + MAX_NODES).map(({ node_id }) => node_id);
    const found = await client
      .query(QUERY, { ids }, answer, { signal, isPartial: true })
      .catch(ignoring("not_found", "permission"));
    for (const [index, id] of ids.entries()) {
      const versions = found?.nodes[index]?.userContentEdits.nodes;
      if (versions) histories.set(id, versions.toReversed());
    }
  }
  return histories;
}
