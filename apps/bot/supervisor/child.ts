import { type ChildProcess, spawn } from "node:child_process";

/** A process that has started and is ready for work. */
export interface Child {
  /** Resolves, with its exit code or signal in words, once it is gone. */
  ended: Promise<string>;
  /** Resolves once it is gone. Safe to repeat. */
  stop(): Promise<void>;
}

/** Asks with `signal`, and kills a process that is still there after `graceMs`. */
export function asChild(running: ChildProcess, signal: NodeJS.Signals, graceMs: number): Child {
  const ended = new Promise<string>((resolve) => {
    running.on("exit", (code, cause) => resolve(cause ?? `exit code ${code}`));
    running.on("error", (error) => resolve(error.message));
  });
  return {
    ended,
    async stop() {
      running.kill(signal);
      const timer = setTimeout(() => running.kill("SIGKILL"), graceMs);
      await ended;
      clearTimeout(timer);
    },
  };
}

/**
 * Sends SIGINT to a program that is not ours when this process dies, even by SIGKILL.
 * The shell waits on a pipe, which the kernel closes for us.
 */
export function tieToThisProcess(running: ChildProcess): void {
  if (running.pid === undefined) return;
  const watcher = spawn("/bin/sh", ["-c", `read _; kill -INT ${running.pid}`], {
    detached: true,
    env: {},
    stdio: ["pipe", "ignore", "ignore"],
  });
  running.on("exit", () => watcher.kill("SIGKILL"));
}
