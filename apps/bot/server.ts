import { SettingError } from "../../core/config/parse-settings.ts";
import { createRedact } from "../../core/secrets/redact.ts";
import { startApp } from "./app.ts";

// With no supervisor the database is going too, and the next start needs the port. Dying at once loses nothing.
if (!process.connected) process.exit(1);
process.on("disconnect", () => process.exit(1));

process.on("uncaughtException", (error: unknown) => {
  // Node would print the error's fields too, and an SDK's hold whole requests.
  console.error(createRedact(process.env)((error instanceof Error && error.stack) || String(error)));
  process.exit(1);
});

/** What the operator must change, where that is the cause. */
function findFix(error: unknown): string | undefined {
  if (error instanceof SettingError) return error.message;
  const { syscall, code, address, port } = error as NodeJS.ErrnoException & { address?: string; port?: number };
  if (syscall !== "listen") return undefined;
  if (code === "EADDRINUSE") return `PORT ${port} is taken by another program. Stop that one, or set another PORT.`;
  if (code === "EACCES") return `PORT ${port} is closed to this user. Set a PORT above 1023.`;
  return `HOST ${address} is not an address of this machine. Set it to 127.0.0.1, or to 0.0.0.0 for all.`;
}

async function serve(): Promise<void> {
  const app = await startApp(process.env, undefined, (server) => process.send?.(server));
  const steps = app.nextSteps.length > 0 ? ["", "Next steps:", ...app.nextSteps.map((step) => `  - ${step}`)] : [];
  const signalled = new Promise((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
  console.log(["", `Heddle is running at ${app.url}`, ...steps, ""].join("\n"));
  await signalled;
  await app.stop();
  process.exit(0);
}

await serve().catch((error: unknown) => {
  const fix = findFix(error);
  if (!fix) throw error;
  // The supervisor answers by stopping everything.
  process.send?.(fix);
});
