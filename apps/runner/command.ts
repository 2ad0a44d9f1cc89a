import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import PQueue from "p-queue";
import { counted, paragraphs } from "../../core/text.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { BRIDGE } from "./bridge.ts";
import type { Checkout } from "./checkout.ts";
import { DiskError, LimitError, type Limits, limitsOf, showMb } from "./limits/limits.ts";
import { type Guard, guardCommand } from "./limits/watch.ts";
import { type Network, startProxy } from "./proxy.ts";
import type { Sandbox } from "./sandbox.ts";

export type Command = Partial<Limits> & {
  text: string;
  checkout: Pick<Checkout, "mounts" | "disk">;
  hosts: string[];
  timeoutMs: number;
  signal: AbortSignal;
  output: Output;
};

export type Machine = { sandbox: Sandbox; network: Network };

const KEPT_BYTES_AT_EACH_END = 500_000;
const MAX_OUTPUT_MB = 100;
const MAX_AT_ONCE = 8;
const STOPPED = "It was stopped.";

/**
 * These hold between two looks at a command, with a margin in which a look sees the excess. Sizes are in KB, and a lower
 * limit of the machine's own stands.
 */
const ulimits = ({ memoryMb, processes }: Limits) =>
  `ulimit -d ${Math.max(8192, memoryMb) * 1024}; ulimit -f ${4 * 2 ** 20}; ulimit -u ${processes + 64};`;
/** A machine that runs out of memory even so loses the command, and not Heddle or its database. */
const FIRST_TO_GO = "echo 1000 > /proc/self/oom_score_adj;";

/** Keeps both ends of what a command prints. */
export class Output {
  bytes = 0;
  readonly #head: Buffer[] = [];
  readonly #tail: Buffer[] = [];
  #tailBytes = 0;
  #dropped = 0;

  add(chunk: Buffer): void {
    const isHead = this.bytes < KEPT_BYTES_AT_EACH_END;
    (isHead ? this.#head : this.#tail).push(chunk);
    this.bytes += chunk.length;
    if (!isHead) this.#tailBytes += chunk.length;
    while (this.#tailBytes - this.#dropped > KEPT_BYTES_AT_EACH_END) this.#dropped += this.#tail.shift()?.length ?? 0;
  }

  toString(): string {
    const gap = this.#dropped > 0 ? `\n[${counted(this.#dropped, "byte")} left out]\n` : "";
    return stripVTControlCharacters(
      Buffer.concat([...this.#head, Buffer.from(gap), ...this.#tail]).toString(),
    ).trimEnd();
  }
}

/** `exitCode` is absent where it did not run to its end. */
type Ended = { text: string; exitCode?: number };

const slots = new PQueue({ concurrency: MAX_AT_ONCE });

/** One that is stopped while it waits for a slot ends at once. */
export function runCommand(machine: Machine, command: Command): Promise<Ended> {
  return new Promise((resolve, reject) => {
    const giveUp = () => resolve({ text: STOPPED });
    command.signal.addEventListener("abort", giveUp);
    slots
      .add(() => {
        command.signal.removeEventListener("abort", giveUp);
        return runNow(machine, command);
      })
      .then(resolve, reject);
  });
}

async function runNow(machine: Machine, command: Command): Promise<Ended> {
  const { text, hosts, timeoutMs, output, checkout } = command;
  const limits = limitsOf(command);
  const limit = new AbortController();
  const signal = AbortSignal.any([command.signal, limit.signal]);
  function add(chunk: Buffer): void {
    output.add(chunk);
    if (output.bytes > MAX_OUTPUT_MB * 2 ** 20) limit.abort(`It was stopped for printing over ${MAX_OUTPUT_MB} MB.`);
  }

  const way = hosts.length > 0 && !machine.sandbox.fault ? await openWayOut(hosts, machine.network) : undefined;
  const minutes = counted(Number((timeoutMs / MINUTE_MS).toFixed(2)), "minute");
  const timer = setTimeout(() => limit.abort(`It was stopped at the limit of ${minutes}.`), timeoutMs);
  const terms = `{ ${FIRST_TO_GO} ${machine.sandbox.fault ? "" : ulimits(limits)} } 2>/dev/null;`;
  let guard: Guard | undefined;
  try {
    guard = await guardCommand(limits, checkout.mounts, checkout.disk);
    const began = new Date();
    const running = machine.sandbox.run({
      // With one pipe for both streams, their order is kept.
      text: `exec 2>&1; ${terms} PATH="$WORKSPACE/.venv/bin:$PATH"; exec "$@"`,
      args: way ? [process.execPath, "-e", BRIDGE, "--", text] : ["bash", "-o", "pipefail", "-c", text],
      mounts: [...checkout.mounts, ...(way ? [way.mount] : [])],
      sharedMb: limits.memoryMb,
      guard,
      signal,
      onOutput: add,
      onComplaint: add,
    });
    const exitCode = await running.catch(async (error: unknown) => {
      if (!(error instanceof LimitError)) throw error;
      clearTimeout(timer);
      const deleted = error instanceof DiskError ? await checkout.disk.takeBack(began) : undefined;
      limit.abort(deleted ? `${error.message} ${deleted}` : error.message);
      return undefined;
    });
    const ending = exitCode === undefined ? String(limit.signal.reason ?? STOPPED) : `Exit code ${exitCode}.`;
    const refused = Array.from(way?.refusals ?? [], (refusal) => `The network refused: ${refusal}.`);
    const printed = output.toString();
    // Only the program hears of a full tmpfs.
    const shared = `/dev/shm holds at most ${showMb(limits.memoryMb)}, by \`runners.memory_mb\` in the policy.`;
    const notes = exitCode && /no space left/i.test(printed) ? [shared] : [];
    return { exitCode, text: paragraphs([ending, ...refused, ...notes].join("\n"), printed) };
  } finally {
    clearTimeout(timer);
    await Promise.all([guard?.close?.(), way?.close()]);
  }
}

async function openWayOut(hosts: string[], network: Network) {
  // A socket's path must be short, which one in the data folder may not be.
  const folder = await mkdtemp("/tmp/heddle-proxy-");
  const proxy = await startProxy(join(folder, "socket"), hosts, network);
  return {
    mount: { name: "PROXY", from: folder, to: "/proxy" },
    refusals: proxy.refusals,
    close() {
      proxy.close();
      return rm(folder, { recursive: true, force: true });
    },
  };
}
