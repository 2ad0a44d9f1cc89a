import { once } from "node:events";
import { createServer } from "node:net";
import type { Settings } from "../../../core/config/settings.ts";
import { type Check, off, ok, warn } from "../../../core/health/check.ts";
import { PARTS } from "../../../core/health/health.ts";
import { listenFault } from "../listen-fault.ts";
import type { Stored } from "./stored.ts";

const TIMEOUT_MS = 5000;
const ALERTS_SHOWN = 5;

/** By the heartbeats in the database, so it sees the processes of every machine. */
export async function checkServer({ publicUrl, host, port }: Settings, stored?: Stored): Promise<Check[]> {
  const { processes = [], pause, alerts = [] } = stored ?? {};
  const running = PARTS.filter((part) => processes.some(({ parts }) => parts.includes(part)));
  const missing = PARTS.filter((part) => !running.includes(part));
  const checks = [
    running.length === 0
      ? off("processes", stored ? "Heddle is not running." : "No running Heddle was found.", "heddle start")
      : missing.length === 0
        ? ok("processes", "The web, the workers and the watchdog are running.")
        : warn("processes", `Not running: ${missing.join(", ")}.`, `heddle start --only ${missing.join()}`),
    ...processes
      .filter((each) => !each.ok)
      .map(
        ({ name, detail }): Check => ({ name: "work", status: "warn", detail: `The ${name} is not ready. ${detail}` }),
      ),
    ...alerts
      .slice(0, ALERTS_SHOWN)
      .map(({ title, evidence }): Check => ({ name: "alert", status: "warn", detail: `${title}. ${evidence}` })),
  ];
  if (running.length === 0) checks.push(...(await checkPort(host, port)));
  if (pause) checks.push(warn("pause", `All work is paused, by ${pause.author}.`, "heddle resume"));
  if (publicUrl && running.includes("web")) checks.push(await checkAddress(publicUrl));
  return checks;
}

async function checkPort(host: string, port: number): Promise<Check[]> {
  const server = createServer().listen(port, host);
  return once(server, "listening").then(
    () => (server.close(), []),
    (error: Error) => [{ name: "port", status: "warn", detail: listenFault(error) ?? `HOST: ${error.message}.` }],
  );
}

async function checkAddress(publicUrl: string): Promise<Check> {
  const fault = await fetch(`${publicUrl}/readyz`, { signal: AbortSignal.timeout(TIMEOUT_MS), redirect: "manual" })
    .then(
      async (response) => (await response.text()).trim() !== "ready" && `status ${response.status}, and not Heddle's`,
    )
    .catch((error: Error) => (error.cause as NodeJS.ErrnoException | undefined)?.code ?? error.message);
  if (!fault) return ok("address", `${publicUrl} answers.`);
  const fix = "Check HEDDLE_PUBLIC_URL, and that the reverse proxy passes every path to Heddle.";
  return warn("address", `${publicUrl}/readyz is not reached from here (${fault}).`, fix);
}
