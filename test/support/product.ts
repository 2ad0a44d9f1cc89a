import { execFileSync, spawn } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { packagePath } from "../../core/package-path.ts";

/** A folder that goes when the test ends. It is not under TMPDIR, which may be closed to the database's user. */
export function createFolder(): string {
  const folder = mkdtempSync("/tmp/heddle-test-");
  chmodSync(folder, 0o755);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

function listProcesses() {
  return execFileSync("ps", ["-axww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent, , ...args]) => ({ pid: Number(pid), parent: Number(parent), command: args.join(" ") }));
}

/** The live processes that descend from `pid`. */
export function descendantsOf(pid, all = listProcesses()) {
  // A missing pid file reads as 0, from which every process on the machine descends.
  if (!(pid > 1)) throw new Error(`${pid} is not the id of a process that a test started.`);
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

export const survivorsOf = (processes) =>
  listProcesses().filter((live) => processes.some(({ pid }) => pid === live.pid));

export function signalAll(processes, signal) {
  for (const { pid } of processes) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
}

/** Holds a Node.js process to loopback. */
export const NODE_OPTIONS = `--import=${new URL("loopback-only.js", import.meta.url)}`;

/** An environment with none of this machine's settings, held to loopback. */
export const isolated = (folder: string) => ({
  PATH: process.env.PATH,
  HOME: folder,
  NODE_OPTIONS,
  npm_config_update_notifier: "false",
  HEDDLE_HOME: join(folder, "home"),
  PORT: "0",
});

/**
 * Runs `heddle start` as a user would, in an isolated environment.
 * Await `ensureBuild()` first. Whatever is still running when the test ends is stopped.
 */
export function startProduct(
  env = {},
  { cwd = createFolder(), command = [process.execPath, packagePath("dist/apps/bot/main.js"), "start"] } = {},
) {
  const child = spawn(command[0], command.slice(1), {
    cwd,
    env: { ...isolated(cwd), ...env },
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const exited = new Promise((resolve) => child.on("close", (code, signal) => resolve(code ?? signal)));
  onTestFinished(async () => {
    child.kill("SIGTERM");
    await exited;
  });
  const urls = () => [...output.matchAll(/Heddle is running at (\S+)/g)].map(([, url]) => url);
  const crashes = () => output.split("The server stopped").length - 1;
  const hasExited = () => child.exitCode !== null || child.signalCode !== null;

  return {
    pid: child.pid,
    /** Resolves with the exit code or signal. */
    exited,
    output: () => output,
    processes: () => [{ pid: child.pid, command: command.join(" ") }, ...descendantsOf(child.pid)],
    /** Resolves with the server's URL, once it has started at least `nth` times and is ready. */
    async ready(nth = 1) {
      await expect.poll(() => urls().length >= nth || hasExited() || crashes() > nth, { timeout: 50_000 }).toBe(true);
      if (hasExited() || urls().length < nth) throw new Error(`Heddle did not start:\n${output}`);
      await expect.poll(async () => (await fetch(`${urls().at(-1)}/readyz`)).status).toBe(200);
      return urls().at(-1);
    },
  };
}
