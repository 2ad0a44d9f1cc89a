import { isReadable, type Reach } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import { Prisma, type Run as RunRow, type Stage } from "../../core/database/generated/client.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { parseWorkflow, type StageDefinition, type Workflow } from "../../policies/workflow.ts";

export type { Stage };

/** `stages` has every go at every stage, oldest first. */
export type Run = RunRow & { definition: Workflow; stages: Stage[] };

const include = { stages: { orderBy: { seq: "asc" } } } as const;

const toRun = (row: RunRow & { stages: Stage[] }): Run => ({ ...row, definition: parseWorkflow(row.source) });

export async function findRun(db: Db, id: string): Promise<Run | undefined> {
  const row = await db.run.findUnique({ where: { id }, include });
  return row ? toRun(row) : undefined;
}

/** `goes` counts how often it was begun. `latest` is absent until the work reaches it, and after going back before it. */
export type StageStatus = StageDefinition & { goes: number; latest?: Stage };

/** How each stage of its workflow stands. */
export function statusOfStages({ definition, stages }: Run): StageStatus[] {
  const reached = definition.stages.findIndex(({ name }) => name === stages.at(-1)?.name);
  return definition.stages.map((stage, index) => {
    const goes = stages.filter(({ name }) => name === stage.name);
    return { ...stage, goes: goes.length, latest: index <= reached ? goes.at(-1) : undefined };
  });
}

/** Newest first, and with no `reach` those of every Audience. An attempt is left out until it has been offered. */
export async function listRuns(db: Db, { reach, limit }: { reach?: Reach; limit: number }) {
  const sessions = await db.$queryRaw<Session[]>`
    SELECT kept.* FROM "Run" JOIN "Session" AS kept USING (id)
    WHERE ${reach ? isReadable(reach) : Prisma.sql`true`}
      AND NOT EXISTS (SELECT FROM "Attempt" WHERE "Attempt".id = kept.id AND "offeredAt" IS NULL)
    ORDER BY "Run"."createdAt" DESC LIMIT ${limit}`;
  const rows = await db.run.findMany({ where: { id: { in: sessions.map(({ id }) => id) } }, include });
  return sessions.flatMap((session) =>
    rows.filter(({ id }) => id === session.id).map((row) => ({ ...toRun(row), session })),
  );
}

/** Ends a Run short of its result. Its message is a clause for whoever asked. */
export class Halt extends Error {
  override readonly name = "Halt";

  constructor(
    reason: string,
    readonly advice?: string,
  ) {
    super(reason);
  }
}
