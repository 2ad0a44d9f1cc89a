import { fork } from "node:child_process";
import { type Environment, SettingError } from "../../../core/config/parse-settings.ts";
import { asChild, type Child } from "./child.ts";

const DRAIN_MS = 25_000;

/** The server's one message says which setting keeps it from starting. `ended` then rejects with it. */
export function startServer(env: Environment): Child {
  const server = fork(new URL("../server.js", import.meta.url), {
    env,
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  const child = asChild(server, "SIGTERM", DRAIN_MS);
  let refusal: SettingError | undefined;
  server.once("message", (fix: string) => {
    refusal = new SettingError(fix);
    void child.stop();
  });
  return { ...child, ended: child.ended.then((ending) => (refusal ? Promise.reject(refusal) : ending)) };
}
