import { raiseAlert } from "../../core/alerts/alerts.ts";
import type { Tx } from "../../core/database/store.ts";
import { type Origin, sayFailed } from "../../core/effects/effects.ts";
import type { Log } from "../../core/logs/log.ts";
import { paragraphs } from "../../core/text.ts";
import { threadName } from "../../core/threads/threads.ts";
import type { Failure } from "./moves.ts";

const TRY_LATER = "The admins have the details. Ask me again later.";
export const ASK_AGAIN = "Ask me to go on, or to try another way.";

export const OWN_FAULT: Failure = {
  reason: "something kept going wrong on my side",
  advice: TRY_LATER,
};

/** Whoever asked hears of it. Admins do where nobody asked, or where the fault is theirs to mend. */
export async function tellOfFailure(tx: Tx, log: Log, origin: Origin, failure: Failure): Promise<void> {
  const { reason, advice, evidence, about, done } = failure;
  const { requester, thread, eventId } = origin;
  if (requester) {
    const usual = evidence ? TRY_LATER : ASK_AGAIN;
    await sayFailed(tx, origin, `I could not finish this: ${reason}. ${advice ?? usual}`);
  }
  if (requester && !evidence) return;
  await raiseAlert(tx, log, {
    key: `failure:${about ?? reason}`,
    done,
    title: `Work failed: ${reason}`,
    evidence: paragraphs(evidence, `Last seen in ${threadName(thread)}, with the trace ${eventId}.`),
  });
}
