import { isReadable, type Reach } from "../../core/audience/audience.ts";
import { type Audited, audit } from "../../core/audit/audit.ts";
import type { Db } from "../../core/database/client.ts";
import { type Memory, type MemoryKind, Prisma } from "../../core/database/generated/client.ts";
import { allOf } from "../../core/database/models.ts";
import type { Services } from "../../core/services.ts";
import { findHits, type RecallQuery } from "../recall/index.ts";

export type { Memory };

export const MAX_MEMORY_LENGTH = 1000;

export type MemoryFilter = {
  ids?: string[];
  placeIds?: string[];
  threadId?: string;
  kind?: MemoryKind;
  since?: Date;
  pinned?: true;
  /** Superseded ones too. */
  withHistory?: boolean;
  /** The current Memory whose history is wanted. */
  historyOf?: string;
  limit: number;
};

/** Those within reach, the most important first and then the newest. */
export function listMemories(db: Db, reach: Reach, filter: MemoryFilter): Promise<Memory[]> {
  const { ids, placeIds, threadId, kind, since, pinned, withHistory, historyOf, limit } = filter;
  const where = allOf(
    ids && Prisma.sql`id = ANY(${ids}::text[])`,
    placeIds && Prisma.sql`"placeId" = ANY(${placeIds}::text[])`,
    threadId && Prisma.sql`"threadId" = ${threadId}`,
    kind && Prisma.sql`kind = ${kind}::"MemoryKind"`,
    pinned && Prisma.sql`pinned`,
    since && Prisma.sql`"validFrom" >= ${since}`,
    historyOf ? Prisma.sql`"supersededBy" = ${historyOf}` : !withHistory && Prisma.sql`"supersededBy" IS NULL`,
    Prisma.sql`("supersededBy" IS NOT NULL OR "validUntil" IS NULL OR "validUntil" > now())`,
    isReadable(reach),
  );
  return db.$queryRaw`
    SELECT * FROM "Memory" AS kept WHERE ${where}
    ORDER BY importance DESC, "validFrom" DESC, id LIMIT ${limit}`;
}

/** The current ones that bear on a text, best first. */
export async function searchMemories(services: Services, request: RecallQuery & { reach: Reach }) {
  const ids = (await findHits(services, { ...request, kinds: ["memory"] })).map(({ id }) => id);
  if (ids.length === 0) return [];
  const found = await listMemories(services.store.db, request.reach, { ids, limit: ids.length });
  return found.sort((one, other) => ids.indexOf(one.id) - ids.indexOf(other.id));
}

export const eachOnce = (...lists: Memory[][]): Memory[] => [
  ...new Map(lists.flat().map((memory) => [memory.id, memory])).values(),
];

/** Who changes a Memory. */
export type ChangedBy = Pick<Audited, "actor" | "role">;

export const auditMemory = (db: Db, id: string, outcome: string, by: ChangedBy, content?: string): Promise<void> =>
  audit(db, { kind: "setting", action: "memory", subject: id, outcome, ...by, content });
