import type { Fault } from "../../../core/alerts/faults.ts";
import { HOUR_MS, showTime } from "../../../core/time.ts";
import { type Process, serverBeside } from "../processes.ts";
import type { Round } from "./round.ts";

const COSTS = {
  web: "No webhook is taken, and the API and the console are away.",
  workers: "No request is answered.",
  watchdog: "Nothing notices a stall or an outage.",
};

const runners = (all: Process[], part: Process["parts"][number]) =>
  all.filter(({ isAlive, parts }) => isAlive && parts.includes(part));

export const isServed = (all: Process[], part: Process["parts"][number]): boolean => runners(all, part).length > 0;

/** One that slept with its machine, or waited for the database, is given time for its next heartbeat. */
export const silentOf = (all: Process[], { stopwatch, settings }: Round): Process[] =>
  all.filter(({ name, isAlive }) => !isAlive && stopwatch.hasLasted(`silent ${name}`, 2 * settings.roundMs));

/** A machine may be replaced by one of another name, or be taken away for good while others carry on. */
export const isReplaced = (gone: Process, all: Process[]): boolean =>
  !gone.isAlive &&
  gone.parts.every((part) =>
    runners(all, part).some(
      ({ startedAt, seenAt }) => startedAt > gone.seenAt || Number(seenAt) - Number(gone.seenAt) > HOUR_MS,
    ),
  );

export function silenceOf({ name, parts, seenAt }: Process, all: Process[]): Fault {
  const costs = parts.filter((part) => !isServed(all, part)).map((part) => COSTS[part]);
  return {
    key: `process:${name}`,
    title: `The ${name} has gone silent`,
    evidence: `Its last heartbeat was at ${showTime(seenAt)}. ${costs.join(" ") || "Other processes do its work."}`,
  };
}

export const WORK_IS_HELD = "Whatever Heddle has acknowledged is kept, and goes on by itself once this is mended.";

/** What servers say of themselves with their heartbeats. */
export const problemsOf = (all: Process[]): Fault[] =>
  all
    .filter(({ isAlive, problem }) => isAlive && problem)
    .map(({ name, problem }) => ({
      key: `stalled:${name}`,
      title: `The ${name} cannot do its work`,
      evidence: `${problem} Its /readyz answers 503.`,
      done: WORK_IS_HELD,
    }));

/** The parts whose last process was stopped on purpose, or that never had one. */
export const missingParts = (all: Process[]): Fault[] =>
  (["web", "workers"] as const)
    .filter((part) => !all.some(({ parts }) => parts.includes(part)))
    .map((part) => ({
      key: `part:${part}`,
      title: `No process runs the ${part}`,
      evidence: `${COSTS[part]} Start one with \`heddle start\`.`,
    }));

/** Its place in line to page a database's outage. One with a server beside it may well go down with it, so it yields. */
export function rankOf(name: string, all: Process[]): number {
  const hasServer = (watchdog: Process) => Number(all.some((each) => each.name === serverBeside(watchdog.name)));
  const line = runners(all, "watchdog").sort((one, other) => hasServer(one) - hasServer(other));
  const place = line.findIndex((each) => each.name === name);
  return Math.max(0, place);
}
