import { Pace } from "../../../../core/channels/pace.ts";
import { isBehind, isSpare } from "../../../../core/queues/behind.ts";

/** At most 70 in a minute; GitHub allows 80. */
const WRITES = { everyMs: 1000, burst: 10 };
/** With statuses, at most 300 in an hour; GitHub allows 500. */
const STRANGERS_WRITES = { everyMs: 24_000, burst: 150 };

/** GitHub's limits, by installation and resource. */
export class Limits extends Pace {
  constructor() {
    super("GitHub");
  }

  takeWrite(quota: string): void {
    this.take(quota, WRITES);
    if (isBehind() || isSpare()) this.take(`${quota}:strangers`, STRANGERS_WRITES, true);
  }
}
