import { freemem } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Mount } from "../sandbox.ts";
import { claimedCgroup, createCgroup } from "./cgroup.ts";
import { type DiskUse, roomIn } from "./disk.ts";
import {
  DiskError,
  LimitError,
  type Limits,
  MB,
  machineMb,
  overDisk,
  overMemory,
  overProcesses,
  showMb,
} from "./limits.ts";
import { familyOf, hiddenFiles, holdsOver, SEES_PROCESSES } from "./processes.ts";

/** `check` throws a `LimitError` for a limit that has been passed. It is called often, and once more at the end. */
type Check = (leader: number, isLast: boolean) => Promise<void> | void;

/** Holds one script to its limits. */
export type Guard = { prefix?: string[]; checks: Check[]; close?(): Promise<void> };

const EVERY_MS = { least: 100, most: 1000 };

/** What the machine keeps for everything else, however many commands run. */
export const RESERVE = { memoryMb: Math.floor(Math.min(512, machineMb() / 20)), diskMb: 1024, files: 10_000 };

/** Only a script under which room has gone on shrinking is stopped, so that one can still make room. */
export function guardMachine(mounts: Mount[], reserve = RESERVE): Guard {
  const before = { memory: freemem(), ...roomIn(mounts) };
  const isShort = (left: number, was: number, kept: number) => left < kept && was - left > kept / 16;
  function check(): void {
    const { bytes, files } = roomIn(mounts);
    if (isShort(bytes, before.bytes, reserve.diskMb * MB) || isShort(files, before.files, reserve.files))
      throw new DiskError("The Runner's disk is nearly full. Delete what you do not need, or have an admin make room.");
    // Elsewhere, free memory leaves out the caches that would give way.
    if (SEES_PROCESSES && isShort(freemem(), before.memory, reserve.memoryMb * MB))
      throw new LimitError(
        `The Runner's machine has under ${showMb(reserve.memoryMb)} of memory left. Run less at once.`,
      );
  }
  return { checks: [check] };
}

/** The kernel limits memory and processes where Heddle has a cgroup. All else is looked at, so it can overshoot. */
export async function guardCommand(limits: Limits, mounts: Mount[], disk: DiskUse): Promise<Guard> {
  const allowance = await disk.allowance(limits.diskMb * MB);
  const claimed = claimedCgroup();
  const cgroup = claimed ? createCgroup(claimed, limits) : undefined;
  let hidden = { memory: 0, disk: 0 };

  function checkProcesses(leader: number): void {
    const family = familyOf(leader);
    if (family.reduce((sum, { threads }) => sum + threads, 0) > limits.processes) throw overProcesses(limits);
    if (holdsOver(family, hidden.memory, limits.memoryMb * MB)) throw overMemory(limits);
  }
  async function checkDisk(_leader: number, isLast: boolean): Promise<void> {
    if (await disk.isOver(allowance - hidden.disk, isLast)) throw overDisk(limits);
  }
  const findHidden: Check = async (leader) => void (hidden = await hiddenFiles(familyOf(leader)));
  const checks = [cgroup?.check ?? checkProcesses, findHidden, checkDisk, ...guardMachine(mounts).checks];
  return { ...cgroup, checks };
}

/** Settles once `ended` has: it rejects if a check fails, having called `stop`. A slow check holds up no other. */
export async function watch({ checks }: Guard, leader: number, ended: Promise<unknown>, stop: () => void) {
  const over = new AbortController();
  const end = () => over.abort();
  void ended.then(end, end);
  async function repeat(check: Check): Promise<void> {
    for (let tookMs = 0, isLast = false; !isLast; ) {
      const restMs = Math.min(Math.max(EVERY_MS.least, 20 * tookMs), EVERY_MS.most);
      await sleep(restMs, undefined, { signal: over.signal }).catch(() => {});
      isLast = over.signal.aborted;
      const began = Date.now();
      await check(leader, isLast);
      tookMs = Date.now() - began;
    }
  }
  let fault: unknown;
  function fail(error: unknown): void {
    fault ??= error;
    if (!over.signal.aborted) stop();
  }
  await Promise.all(checks.map((check) => repeat(check).catch(fail)));
  await ended;
  if (fault) throw fault;
}
