import { template } from "../../core/templates.ts";
import { type Move, spent } from "../../workers/agent/moves.ts";
import { quoted } from "../../workers/agent/quote.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";

const note = template<"evidence">("features/watchdog/notes/nudge.md");

/** Short work is spared the query. */
const MIN_ANSWERS = 4;

/** Journals the watchdog's nudge ahead of a Session's next model call, and says whether there was one. */
export async function readNudge({ services, session, journal }: SessionContext, move: Move): Promise<boolean> {
  if (move.do !== "think" || spent(journal.run).steps < MIN_ANSWERS) return false;
  const where = { sessionId: session.id, runStart: journal.steps.length - journal.run.length };
  const watch = await services.store.db.watch.findFirst({ where });
  if (!watch?.nudge) return false;
  journal.add({ kind: "input", text: note({ evidence: quoted(watch.nudge) }) });
  const here = journal.steps.length;
  await journal.commit(({ db }) => db.watch.updateMany({ where, data: { nudge: null, nudged: here, judged: here } }));
  return true;
}
