import type { Feature } from "../../workers/feature/feature.ts";
import { commands } from "./commands.ts";
import { describeDoubt, withdrawDoubts } from "./doubts.ts";
import { doubtOperations } from "./operations.ts";
import { doubtOutcome, escalate, giveRuling, quoteRulings } from "./tools.ts";

/** Puts a Session's doubt to specialists and people, and keeps their ruling. */
export const escalation = {
  tools: [escalate],
  commands,
  kinds: { ruling: { tools: [giveRuling] } },
  outcomes: { dbt: doubtOutcome },
  describeWait: describeDoubt,
  tellSession: quoteRulings,
  onSessionEnd: (tx, { id }) => withdrawDoubts(tx, id),
  operations: { doubts: doubtOperations },
} satisfies Feature;
