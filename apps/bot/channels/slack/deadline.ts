import { OutsideError } from "../../../../core/errors/outside-error.ts";

/** Slack wants its acknowledgement within three seconds, and storing takes a share of them. */
const LOOK_UP_MS = 1800;

/** Gives undefined for a look-up that is late or that Slack fails. A late one goes on, and fills the cache. */
export type Deadline = <Value>(lookUp: Promise<Value>) => Promise<Value | undefined>;

export const noDeadline: Deadline = (lookUp) =>
  lookUp.catch((error: unknown) => {
    if (!(error instanceof OutsideError)) throw error;
    return undefined;
  });

/** One deadline for all the look-ups of a delivery. */
export function beforeAck(): Deadline {
  const deadline = new Promise<undefined>((resolve) => setTimeout(resolve, LOOK_UP_MS, undefined).unref());
  return (lookUp) => Promise.race([noDeadline(lookUp), deadline]);
}
