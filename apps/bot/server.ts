import { SettingError } from "../../core/config/settings.ts";
import { connectPatiently } from "../../core/connecting.ts";
import { startApp } from "./app.ts";
import { listenFault } from "./listen-fault.ts";
import { joinSupervisor } from "./supervisor/join.ts";

connectPatiently();
const send = joinSupervisor();

async function serve(): Promise<void> {
  const parts = process.argv.slice(2).filter((part) => part === "web" || part === "workers");
  const app = await startApp(process.env, { parts, askForRunner: (server) => send({ kind: "runner", server }) });
  const only = parts.length === 1 ? ` (only the ${parts[0]})` : "";
  const steps = app.nextSteps.length > 0 ? ["", "Next steps:", ...app.nextSteps.map((step) => `  - ${step}`)] : [];
  const signalled = new Promise((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
  console.log(["", `Heddle is running at ${app.url}${only}`, ...steps, ""].join("\n"));
  send({ kind: "ready" });
  await signalled;
  await app.stop();
  process.exit(0);
}

await serve().catch((error: unknown) => {
  const fix = error instanceof SettingError ? error.message : listenFault(error);
  if (!fix) throw error;
  // The supervisor answers by stopping everything.
  send({ kind: "refusal", fix });
});
