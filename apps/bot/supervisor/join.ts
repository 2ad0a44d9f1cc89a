import { ignoreOutputErrors } from "../../../core/logs/unwritable.ts";
import { createRedact } from "../../../core/secrets/redact.ts";
import type { Server } from "../../runner/runner.ts";

/** What a process tells its supervisor. */
export type Message =
  { kind: "ready" } | { kind: "runner"; server: Server } | { kind: "server_silent" } | { kind: "refusal"; fix: string };

/** Makes this process die with its supervisor, and returns a way to speak to that. */
export function joinSupervisor(): (message: Message) => void {
  ignoreOutputErrors();
  // With no supervisor the database is going too, and the next start needs the port. Dying at once loses nothing.
  if (!process.connected) process.exit(1);
  process.on("disconnect", () => process.exit(1));

  process.on("uncaughtException", (error: unknown) => {
    // Node would print the error's fields too, and an SDK's hold whole requests.
    console.error(createRedact(process.env)((error instanceof Error && error.stack) || String(error)));
    process.exit(1);
  });
  return (message) => process.send?.(message);
}
