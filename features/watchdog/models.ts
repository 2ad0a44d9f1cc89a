import type { Fault } from "../../core/alerts/faults.ts";
import { containerHint } from "../../core/config/container.ts";
import { type Environment, SettingError } from "../../core/config/settings.ts";
import { saveReadings } from "../../core/health/health.ts";
import { latestCall } from "../../core/health/model-calls.ts";
import { readModelSettings, type TierSettings } from "../../core/models/settings.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { resume } from "./holds.ts";
import type { WatchSettings } from "./settings.ts";

const PROBE_TIMEOUT_MS = 10_000;

/** Costs no tokens. Many servers and keys may not list models, so any answer below 500 is a sign of life. */
async function probe({ baseUrl, apiKey, plugin, preset, names }: TierSettings): Promise<string | undefined> {
  if (plugin || (preset.needsKey && !apiKey)) return;
  const fault = await fetch(`${baseUrl}/models`, {
    headers: apiKey ? (preset.listWith?.(apiKey) ?? { authorization: `Bearer ${apiKey}` }) : {},
    redirect: "manual",
    signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
  }).then(
    async ({ status, body }) => {
      await body?.cancel();
      return status >= 500 && status !== 501 && `status ${status}`;
    },
    ({ cause }: { cause?: { code?: string } }) => cause?.code ?? "no answer",
  );
  return fault
    ? `${new URL(baseUrl).host}: ${fault}. Check the server, and ${names.baseUrl}.${containerHint(baseUrl)}`
    : undefined;
}

/** Settings from the console may be refused while the server runs on, and the console shows why. */
function readModels(env: Environment) {
  try {
    return { first: readModelSettings(env), hasSecond: readModelSettings(env, "fallback") !== undefined };
  } catch (error) {
    if (error instanceof SettingError) return {};
    throw error;
  }
}

/** Both tiers often share a server, so they share an Alert. A second server's take-over has its own, which calls raise too. */
export async function checkModels(services: Services, lease: Lease, env: Environment, settings: WatchSettings) {
  const { first, hasSecond } = readModels(env);
  const held = new Set<string>();
  const faulty = new Set<string>();
  const readings = [];
  for (const name of ["fast", "strong"] as const) {
    const stuck = (await resume(services, lease, name, settings.retryMs)).at(-1);
    if (stuck) held.add(name);
    const fault = stuck?.evidence ?? (first && (await probe(first[name])));
    if (fault) faulty.add(name);
    // A server that is alive may still refuse its model or its key. The work that failed has raised that Alert.
    const detail = fault ?? (await latestCall(services, name))?.fault;
    if (stuck || first) readings.push({ name, ok: !detail, detail: detail ?? "No fault found." });
  }
  const failing = (await saveReadings(services.store.db.write, "model", readings)).filter(({ name }) =>
    faulty.has(name),
  );
  const sure = failing.filter(({ name, forMs }) => held.has(name) || forMs >= settings.patienceMs);
  const covered = sure.filter(({ name }) => hasSecond && !held.has(name));
  const down = sure.filter((each) => !covered.includes(each));
  const faults = covered.map(
    ({ name, detail }): Fault => ({
      key: `fallback:${name}`,
      title: `The first server of the ${name} model is failing`,
      evidence: detail,
      done: "Calls go to the second server.",
    }),
  );
  if (down.length > 0)
    faults.push({
      key: "model",
      title: "A model server is failing",
      evidence: [...new Set(down.map(({ detail }) => detail))].join("\n"),
      done: held.size > 0 ? "Work that needs it is held, and resumes once it answers." : undefined,
    });
  return { isWell: failing.length === 0, faults };
}
