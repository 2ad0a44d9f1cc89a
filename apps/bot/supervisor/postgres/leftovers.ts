import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SettingError } from "../../../../core/config/settings.ts";
import { isListening } from "../sockets.ts";

/** How long an earlier server gets to finish shutting down, which spares the next one a recovery. */
const PATIENCE_MS = 2000;

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

export function readPidFile(dataFolder: string) {
  const [pid, , , port, socketFolder, , , status] = readOrEmpty(join(dataFolder, "postmaster.pid")).split("\n");
  return { pid: Number(pid), socket: `${socketFolder}/.s.PGSQL.${port}`, isReady: status?.trim() === "ready" };
}

/** Ends what a killed run left of the server named `label`, and removes its lock files. Call it with the home locked. */
export async function clearLeftovers(dataFolder: string, socket: string, label: string): Promise<void> {
  const pidFile = join(dataFolder, "postmaster.pid");
  if (existsSync(pidFile)) {
    // A backend that outlived its server holds the shared memory, and no new server starts until it is gone.
    const patientUntil = Date.now() + PATIENCE_MS;
    for (let pids = findProcesses(label); pids.length > 0; pids = findProcesses(label)) {
      if (Date.now() > patientUntil) pids.forEach(kill);
      await sleep(50);
    }
    const other = readPidFile(dataFolder);
    if (await isListening(other.socket)) {
      throw new SettingError(
        `A PostgreSQL that Heddle did not start (process ${other.pid}) is using ${dataFolder}. Stop it first.`,
      );
    }
  }
  // PostgreSQL would believe these if their process id had since gone to another program, as it does in a container.
  for (const path of [pidFile, `${socket}.lock`]) rmSync(path, { force: true });
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

/** The label is in the server's arguments, and in the title of each process that it forks. */
function findProcesses(label: string): number[] {
  const ours = new RegExp(`^ *\\d+ (?:postgres: ${label}: |.*/postgres .*--cluster_name=${label})`);
  return listProcesses()
    .filter((line) => ours.test(line))
    .map((line) => Number.parseInt(line, 10));
}

/** Slim Linux images have no `ps`, and macOS has no /proc. */
function listProcesses(): string[] {
  if (process.platform !== "linux") return execFileSync("ps", ["-axwwo", "pid=,args="]).toString().split("\n");
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => `${pid} ${readOrEmpty(`/proc/${pid}/cmdline`).replaceAll("\0", " ")}`);
}
