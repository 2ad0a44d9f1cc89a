import { fork } from "node:child_process";
import { type Environment, SettingError } from "../../../core/config/settings.ts";
import { asChild, type Child } from "./child.ts";
import type { Message } from "./join.ts";

const PROGRAMS = {
  // Optimising Prisma's WebAssembly would hold some 60 MB, and the queries that every Event runs do not use it.
  server: { graceMs: 25_000, execArgv: ["--no-wasm-tier-up", "--no-wasm-dynamic-tiering"] },
  // It has little to compute, so it does without the memory that speed would take.
  watchdog: { graceMs: 3000, execArgv: ["--max-semi-space-size=1", "--no-opt"] },
};

/** Where the process says which setting keeps it from starting, `ended` rejects with that. */
export function startProcess(
  name: keyof typeof PROGRAMS,
  args: string[],
  env: Environment,
  hear: (message: Exclude<Message, { kind: "refusal" }>, kill: () => void) => unknown,
): Child {
  const { graceMs, execArgv } = PROGRAMS[name];
  const forked = fork(new URL(`../${name}.js`, import.meta.url), args, {
    env,
    execArgv: [...process.execArgv, ...execArgv],
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  const child = asChild(forked, "SIGTERM", graceMs);
  let refusal: SettingError | undefined;
  forked.on("message", (message: Message) => {
    if (message.kind !== "refusal") return void hear(message, () => forked.kill("SIGKILL"));
    refusal = new SettingError(message.fix);
    void child.stop();
  });
  return { ...child, ended: child.ended.then((ending) => (refusal ? Promise.reject(refusal) : ending)) };
}
