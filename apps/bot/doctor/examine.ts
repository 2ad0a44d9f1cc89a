import type { Environment, Settings } from "../../../core/config/settings.ts";
import { attempt, type Check } from "../../../core/health/check.ts";
import { createLog } from "../../../core/logs/log.ts";
import { createRedact } from "../../../core/secrets/redact.ts";
import { CHANNELS } from "../channels/index.ts";
import { readSettings } from "../settings.ts";
import { checkDatabase } from "./database.ts";
import { checkModels } from "./model.ts";
import { checkPrices } from "./prices.ts";
import { checkSandbox } from "./sandbox.ts";
import { checkServer } from "./server.ts";
import { checkSettings } from "./settings.ts";
import { readStored, type Stored } from "./stored.ts";

type Findings = { section: string; checks: Check[] };

/** Checks these sections side by side, and gives each in its turn. Nothing is changed, here or outside. */
export async function* examine(
  sections: readonly string[],
  readEnvironment: () => Environment,
  fullWindow = false,
): AsyncGenerator<Findings, void, void> {
  let basis: { given: Environment; settings: Settings } | undefined;
  const faults = await attempt("values", () => {
    const given = readEnvironment();
    basis = { given, settings: readSettings(given) };
    return [];
  });
  // Without these there is no knowing which Heddle is meant.
  if (!basis) return yield { section: "settings", checks: faults };

  const { given, settings } = basis;
  const log = createLog("silent", (text) => text);
  let stored: Stored | undefined;
  const database = await checkDatabase(settings, async (url) => {
    stored = await readStored(url, given, settings, log);
  });
  const { env = given, redact = createRedact(given) } = stored ?? {};

  const looks: Record<string, () => Check[] | Promise<Check[]>> = {
    settings: () => checkSettings(given, settings, stored),
    database: () => database,
    server: () => checkServer(settings, stored),
    sandbox: () => checkSandbox(stored),
    model: async () => [...(await checkModels(env, log, fullWindow)), ...(await checkPrices(env, log, stored))],
  };
  async function checkChannel(name: string): Promise<Check[]> {
    const channel = CHANNELS.find((each) => each.name === name);
    if (!channel?.doctor) return [];
    const own = channel.readSettings(env);
    if (own === undefined) return [channel.doctor.whileOff];
    return (await channel.doctor.load()).check(own, settings.publicUrl, log);
  }
  const look = (section: string) => attempt("settings", looks[section] ?? (() => checkChannel(section)));
  const hidden = (check: Check) => ({ ...check, detail: redact(check.detail), fix: check.fix && redact(check.fix) });
  for (const [section, checks] of sections.map((each) => [each, look(each)] as const))
    yield { section, checks: (await checks).map(hidden) };
}
