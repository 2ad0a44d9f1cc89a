import { ensureDue, type Round } from "./round.ts";

type Running = { id: string; steps: number; seen: number; fence: string | null; isHeld: boolean; isThinking: boolean };

/** About four answers with their results. */
const STEPS_BETWEEN_LOOKS = 8;

/** Finds the Sessions that have stalled, or have gone far enough to be read again, and hands them to the workers. */
export async function checkSessions({ sql, settings, stopwatch }: Round): Promise<void> {
  const sessions = await sql<Running>`
    SELECT session.id, coalesce(seen, 0) AS seen, fence::text, coalesce("heldUntil" > now(), false) AS "isHeld",
      (SELECT coalesce(max(index) + 1, 0) FROM "Step" WHERE "journalId" = session.id) AS steps,
      coalesce((SELECT error = 'unfinished' FROM "ModelCall" WHERE "journalId" = session.id
        ORDER BY "createdAt" DESC LIMIT 1), false) AS "isThinking"
    FROM "Session" session
      LEFT JOIN "Watch" ON "sessionId" = session.id
      LEFT JOIN "Lease" lease ON queue = 'session' AND lease.id = session.id
    WHERE state = 'running'`;
  const jobs = sessions.flatMap(({ id, steps, seen, fence, isHeld, isThinking }) => {
    // A model call has a time limit of its own, and work that waits for a worker is the queue's matter.
    const isStill = fence === null || (isHeld && !isThinking);
    const allowedMs = fence === null ? settings.patienceMs : settings.stallMs;
    if (isStill && stopwatch.hasLasted(`${id} ${fence} ${steps}`, allowedMs)) return `stalled ${id} ${fence}`;
    return steps >= seen + STEPS_BETWEEN_LOOKS ? `read ${id}` : [];
  });
  await ensureDue(sql, "watchdog", jobs);
  await sql`
    DELETE FROM "Watch"
    WHERE NOT EXISTS (SELECT FROM "Session" WHERE id = "sessionId" AND state IN ('running', 'waiting'))`;
}
