import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { FAULTS, type Fault, nameOf } from "./faults.ts";
import { judge } from "./judge.ts";
import { Load } from "./load.ts";
import { planRounds, type Round } from "./plan.ts";
import { type Rig, type RigOptions, withRig } from "./rig.ts";

const START_PATIENCE_MS = 120_000;
const STRIKE_PATIENCE_MS = 60_000;
const SETTLE_PATIENCE_MS = 300_000;

type Options = RigOptions & {
  seed: number;
  requests: number;
  faults: number;
  kinds?: Fault[];
  /** Ends the run early. What was asked by then is judged as it stands. */
  signal: AbortSignal;
  /** Called every ten seconds. */
  progress?: (counts: { asked: number; answered: number; struck: number }) => void;
};

export type Outcome = Awaited<ReturnType<typeof runChaos>>;

/** Await `ensureBuild()` first. */
export function runChaos(options: Options) {
  const { seed, requests, faults, backend, kinds = FAULTS, signal, log, progress } = options;
  const usable = kinds.filter((fault) => (fault.backend ?? backend) === backend);
  const rounds = planRounds(seed, requests, faults, usable);
  const over = new AbortController();
  const running = AbortSignal.any([signal, over.signal]);
  setMaxListeners(0, running);

  return withRig(options, async (rig) => {
    const { machines, stores, world } = rig;
    const load = new Load(rig, running);
    const struck: Fault[] = [];
    const troubles: string[] = [];
    const began = Date.now();
    const report = () => progress?.({ asked: load.asked, answered: load.replyMs.length, struck: struck.length });
    const reporting = setInterval(report, 10_000);
    const up = () => machines.filter(({ isUp }) => isUp).length;
    const isSettled = async () =>
      machines.every(({ state }) => state !== "paused") &&
      load.delivering === 0 &&
      world.waiting().length === 0 &&
      !(await stores.isBusy());

    try {
      await waitFor("every process to start", () => up() === machines.length, START_PATIENCE_MS, running);
      for (const round of rounds) {
        // No fault takes the last process, since a webhook that finds none measures the sender and not Heddle.
        await waitFor("a second process", () => up() > 1, START_PATIENCE_MS, running);
        await play(round, rig, load, running, (fault) => {
          log?.(`chaos ${JSON.stringify({ time: Date.now(), struck: nameOf(fault) })}`);
          struck.push(fault);
        });
      }
      const staysSettled = async () => (await isSettled()) && sleep(1000).then(isSettled);
      await waitFor("the work to end", staysSettled, SETTLE_PATIENCE_MS, running);
    } catch (error) {
      troubles.push(signal.aborted ? "The run was cut short" : error.message);
      troubles.push(...world.waiting().map((name) => `Something still waits on ${name}`));
    } finally {
      clearInterval(reporting);
      over.abort();
    }

    for (const { name, crashes } of machines)
      if (crashes > 0) troubles.push(`Process ${name} crashed ${crashes} times`);
    return {
      verdict: judge(world.evidence()),
      struck,
      troubles,
      served: machines.map(({ name, served }) => ({ name, ...served })),
      replyMs: load.replyMs.sort((one, other) => one - other),
      durationMs: Date.now() - began,
    };
  });
}

/** The round's requests start once its fault lies in wait. A fault that nothing reaches in time is not counted. */
async function play({ fault, requests }: Round, rig: Rig, load: Load, running: AbortSignal, onStruck) {
  if (!fault) return load.ask(requests);
  const patience = new AbortController();
  const giveUp = () => patience.abort();
  const timer = setTimeout(giveUp, STRIKE_PATIENCE_MS);
  running.addEventListener("abort", giveUp);
  let asking: Promise<unknown> | undefined;
  const ready = () => void (asking = load.ask(requests).catch(() => {}));
  try {
    await fault.strike({ ...rig, ready, signal: patience.signal });
    onStruck(fault);
  } catch (error) {
    if (!patience.signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
    running.removeEventListener("abort", giveUp);
  }
  await asking;
}

async function waitFor(what: string, check: () => unknown, patienceMs: number, signal: AbortSignal) {
  signal.throwIfAborted();
  const giveUpAt = Date.now() + patienceMs;
  while (!(await check())) {
    if (Date.now() > giveUpAt) throw new Error(`Gave up waiting for ${what}`);
    await sleep(250, undefined, { signal });
  }
}
