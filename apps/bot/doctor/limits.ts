import { type Check, ok, warn } from "../../../core/health/check.ts";
import type { Policy } from "../../../policies/schema.ts";
import { claimedCgroup } from "../../runner/limits/cgroup.ts";
import { limitsOf, showMb } from "../../runner/limits/limits.ts";
import { allPids, SEES_PROCESSES } from "../../runner/limits/processes.ts";
import { RESERVE } from "../../runner/limits/watch.ts";

const WATCHED = "Heddle watches this and stops a command that passes it";

/** Which limits of a whole command hold on this machine, and how. */
export function checkLimits(policy?: Policy["runners"], canSizeTmpfs = false): Check[] {
  const { memoryMb, diskMb, processes } = limitsOf({
    memoryMb: policy?.memory_mb,
    diskMb: policy?.disk_mb,
    processes: policy?.processes,
  });
  const disk = ok(
    "disk limit",
    `A Session's files may take ${showMb(diskMb)} (runners.disk_mb). ${WATCHED}, ` +
      `or that would leave the disk under ${showMb(RESERVE.diskMb)}.`,
  );
  if (!SEES_PROCESSES) {
    const fix = "Add a Runner on Linux (docs/runners.md).";
    return [warn("memory limit", "A command's memory and processes cannot be limited on this system.", fix), disk];
  }

  // This command is seldom run inside the service, so the running Heddle is looked for.
  const cgroup = allPids().map(claimedCgroup).find(Boolean);
  const how = cgroup ? `The kernel enforces this for the Heddle that runs in ${cgroup}` : WATCHED;
  const shared = canSizeTmpfs ? " The kernel holds /dev/shm to that size." : "";
  const better = cgroup
    ? ""
    : " No running Heddle has a cgroup of its own, as the systemd unit gives (docs/runners.md).";
  return [
    ok(
      "memory limit",
      `A command may use ${showMb(memoryMb)} of memory (runners.memory_mb). ${how}.${shared}${better}`,
    ),
    ok(
      "process limit",
      `A command may have ${processes.toLocaleString("en")} processes and threads (runners.processes). ${how}.`,
    ),
    disk,
  ];
}
