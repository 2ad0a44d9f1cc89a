import { totalmem } from "node:os";
import type { Order } from "../../../features/runners/protocol.ts";
import { DEFAULT_LIMITS } from "../../../policies/runners.ts";

export const MB = 2 ** 20;

/** What all the processes of one command may use together. */
export type Limits = { memoryMb: number; diskMb: number; processes: number };

/** A container's limit, where it has one. */
export const machineMb = (): number => Math.min(totalmem(), process.constrainedMemory() || Infinity) / MB;

export function limitsOf(given: Pick<Order["terms"], keyof Limits> = {}): Limits {
  const { memoryMb, diskMb = DEFAULT_LIMITS.diskMb, processes = DEFAULT_LIMITS.processes } = given;
  return { memoryMb: memoryMb ?? Math.floor(Math.min(DEFAULT_LIMITS.memoryMb, machineMb() * 0.75)), diskMb, processes };
}

export const showMb = (mb: number): string => `${mb.toLocaleString("en")} MB`;

/** Its message is for the Session, and so for whoever asked. */
export class LimitError extends Error {
  override readonly name = "LimitError";
}

/** Stopping a command gives back its memory and processes, but not its disk. */
export class DiskError extends LimitError {}

const passed = (what: string, advice: string, setting: string, Kind = LimitError) =>
  new Kind(`It passed the limit of ${what}. ${advice}, or have an admin raise \`runners.${setting}\` in the policy.`);

export const overMemory = ({ memoryMb }: Limits) =>
  passed(`${showMb(memoryMb)} of memory for all its processes and /dev/shm`, "Run less at once", "memory_mb");

export const overProcesses = ({ processes }: Limits) =>
  passed(`${processes.toLocaleString("en")} processes and threads`, "Run less at once", "processes");

export const overDisk = ({ diskMb }: Limits) =>
  passed(`${showMb(diskMb)} of disk for the checkout, $HOME and /tmp`, "Keep less there", "disk_mb", DiskError);
