// A bot's processes, seen through Linux's /proc.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { allPids, readKernel } from "../../apps/runner/limits/processes.ts";

const LOOPBACK_ONLY = `--import=${new URL("../../test/support/loopback-only.js", import.meta.url)}`;

const fieldsOf = (pid: number) => readKernel(`/proc/${pid}/stat`).split(") ")[1]?.split(" ").map(Number) ?? [];

function treeOf(roots: number[]): number[] {
  const parents = allPids().map((pid) => [Number(pid), fieldsOf(Number(pid))[1]]);
  const tree = [...roots];
  for (const known of tree) tree.push(...parents.flatMap(([pid, parent]) => (parent === known ? [pid] : [])));
  return tree;
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** `beside` are the ids of servers that it does not start itself, and which count as its own. */
export function createBot(args: string[], env: Record<string, string>, cwd: string, beside: number[] = []) {
  let child: ChildProcess;
  const pids = () => treeOf([Number(child.pid), ...beside]);
  const isReady = () =>
    fetch(`http://127.0.0.1:${env.PORT}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    );

  return {
    /** Resolves with the seconds until it is ready. */
    async start(): Promise<number> {
      const began = performance.now();
      const whole = { ...env, PATH: process.env.PATH, NODE_OPTIONS: LOOPBACK_ONLY };
      child = spawn(process.execPath, args, { cwd, env: whole, stdio: ["ignore", "ignore", "inherit"] });
      while (!(await isReady())) {
        if (child.exitCode !== null) throw new Error(`${args[0]} exited with ${child.exitCode}`);
        await sleep(25);
      }
      return (performance.now() - began) / 1000;
    },
    async stop(): Promise<void> {
      if (child?.kill()) await once(child, "exit");
    },
    killServer(): void {
      for (const pid of pids())
        if (readKernel(`/proc/${pid}/cmdline`).includes("server.js")) process.kill(pid, "SIGKILL");
    },
    /** Proportional set size, in which a shared page counts once. */
    megabytes: () =>
      sum(pids().map((pid) => Number(/^Pss:\s+(\d+)/m.exec(readKernel(`/proc/${pid}/smaps_rollup`))?.[1] ?? 0))) / 1024,
    cpuMs: () => 10 * sum(pids().flatMap((pid) => fieldsOf(pid).slice(11, 15))),
  };
}

export type Bot = ReturnType<typeof createBot>;
