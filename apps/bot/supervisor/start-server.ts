import { fork } from "node:child_process";
import { type Environment, SettingError } from "../../../core/config/parse-settings.ts";
import type { Server } from "../../runner/runner.ts";
import { asChild, type Child } from "./child.ts";

const DRAIN_MS = 25_000;

/** The server asks for a Runner, or says which setting keeps it from starting: `ended` then rejects with that. */
export function startServer(env: Environment, onRunnerWanted: (server: Server) => void): Child {
  const server = fork(new URL("../server.js", import.meta.url), {
    env,
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  const child = asChild(server, "SIGTERM", DRAIN_MS);
  let refusal: SettingError | undefined;
  server.on("message", (message: string | Server) => {
    if (typeof message !== "string") return onRunnerWanted(message);
    refusal = new SettingError(message);
    void child.stop();
  });
  return { ...child, ended: child.ended.then((ending) => (refusal ? Promise.reject(refusal) : ending)) };
}
