import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Limits, MB, overMemory, overProcesses } from "./limits.ts";
import { figureIn, readKernel } from "./processes.ts";

const ROOT = "/sys/fs/cgroup";
/** Only a cgroup with no process of its own can limit its children, so Heddle's processes move into this child. */
const MAIN = "heddle-main";
const CONTROLLERS = ["memory", "pids"];

const pathOf = (pid: number | string) => /^0::(\/.*)$/m.exec(readKernel(`/proc/${pid}/cgroup`))?.[1];

const lists = (folder: string, file: string) =>
  CONTROLLERS.every((name) => readKernel(join(folder, file)).split(/\s/).includes(name));

/**
 * Takes charge of the cgroup that this process was started in, if it was handed over: the process is alone there, and
 * may change it. Root may change any, so for root it must be a container's own. Call it before starting any child.
 */
export function claimCgroup(): void {
  const path = pathOf("self");
  if (!path || (process.getuid?.() === 0 && path !== "/")) return;
  const folder = join(ROOT, path);
  const isAlone = readKernel(join(folder, "cgroup.procs")).trim() === String(process.pid);
  if (!isAlone || !lists(folder, "cgroup.controllers")) return;
  try {
    mkdirSync(join(folder, MAIN), { recursive: true });
    writeFileSync(join(folder, MAIN, "cgroup.procs"), String(process.pid));
    writeFileSync(join(folder, "cgroup.subtree_control"), CONTROLLERS.map((name) => `+${name}`).join(" "));
  } catch {
    // It is not Heddle's to change, so commands are watched instead.
  }
}

/** The cgroup that a process, or one that started it, has claimed. */
export function claimedCgroup(pid: number | string = "self"): string | undefined {
  const path = pathOf(pid);
  const folder = path && basename(path) === MAIN ? join(ROOT, dirname(path)) : undefined;
  return folder && lists(folder, "cgroup.subtree_control") ? folder : undefined;
}

/** One command's. It runs in a child of the cgroup that has the limits, and so can reach no file that sets them. */
export function createCgroup(claimed: string, limits: Limits) {
  for (const name of readdirSync(claimed).filter(isLeftOver)) remove(join(claimed, name));
  const folder = join(claimed, `command-${process.pid}-${randomUUID()}`);
  const set = (file: string, value: number) => writeFileSync(join(folder, file), String(value));
  mkdirSync(join(folder, "run"), { recursive: true });
  set("memory.max", limits.memoryMb * MB);
  set("memory.oom.group", 1);
  set("pids.max", limits.processes);
  if (existsSync(join(folder, "memory.swap.max"))) set("memory.swap.max", 0);
  const count = (file: string, name: string) => figureIn(readKernel(join(folder, file)), name);

  return {
    /** Goes before a program, which then starts inside. */
    prefix: ["sh", "-c", 'echo $$ > "$0" && exec "$@"', join(folder, "run/cgroup.procs")],
    /** Throws for a limit that the kernel has had to enforce. */
    check: (): void => {
      if (count("memory.events", "oom") > 0) throw overMemory(limits);
      if (count("pids.events", "max") > 0) throw overProcesses(limits);
    },
    async close(): Promise<void> {
      if (existsSync(join(folder, "cgroup.kill"))) set("cgroup.kill", 1);
      for (let tries = 0; !remove(folder) && tries < 100; tries++) await sleep(20);
    },
  };
}

/** By a Runner that was killed. */
function isLeftOver(name: string): boolean {
  const pid = /^command-(\d+)-/.exec(name)?.[1];
  return pid !== undefined && !existsSync(`/proc/${pid}`);
}

/** A cgroup cannot go until its last process has. */
function remove(folder: string): boolean {
  try {
    for (const each of [join(folder, "run"), folder]) if (existsSync(each)) rmdirSync(each);
    return true;
  } catch {
    return false;
  }
}
