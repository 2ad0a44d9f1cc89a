import type { Scope } from "../../../workers/tools/reading.ts";
import type { Ran, Trial } from "../../runners/index.ts";

/** Where a review runs code. */
export type Sandbox = {
  /** Nothing where none can be had, or the policy allows none. */
  state(): Promise<"ready" | "untried" | undefined>;
  /** Runs them in turn, with the dependencies of the commit `base`. */
  run(base: string, trials: Trial[]): Promise<Ran[]>;
};

/** What a part of a review works on, and whether it may run that. */
export type Ground = Scope & { mayRun?: boolean };

/** What a command printed, below the Runner's line on how it ended. */
export const outputOf = ({ text }: Ran): string => text.split("\n\n").slice(1).join("\n\n");
