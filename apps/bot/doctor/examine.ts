import type { Environment } from "../../../core/config/parse-settings.ts";
import { readSettings, type Settings } from "../../../core/config/settings.ts";
import { createLog } from "../../../core/logs/log.ts";
import { createRedact } from "../../../core/secrets/redact.ts";
import { checkGitHub } from "../channels/github/doctor.ts";
import { checkSlack } from "../channels/slack/doctor.ts";
import { checkTelegram } from "../channels/telegram/doctor.ts";
import { attempt, type Check } from "./check.ts";
import { checkDatabase } from "./database.ts";
import { checkModels } from "./model.ts";
import { checkPrices } from "./prices.ts";
import { checkSandbox } from "./sandbox.ts";
import type { Section } from "./sections.ts";
import { checkServer } from "./server.ts";
import { checkSettings } from "./settings.ts";
import { readStored, type Stored } from "./stored.ts";

type Findings = { section: Section; checks: Check[] };

/** Checks these sections side by side, and gives each in its turn. Nothing is changed, here or outside. */
export async function* examine(
  sections: readonly Section[],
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

  const looks: Record<Section, () => Check[] | Promise<Check[]>> = {
    settings: () => checkSettings(given, settings, stored),
    database: () => database,
    server: () => checkServer(settings, stored),
    sandbox: () => checkSandbox(stored),
    model: async () => [...(await checkModels(env, log, fullWindow)), ...(await checkPrices(env, log, stored))],
    github: () => checkGitHub(env, settings.publicUrl, log),
    slack: () => checkSlack(env, settings.publicUrl),
    telegram: () => checkTelegram(env, settings.publicUrl),
  };
  const hidden = (check: Check) => ({ ...check, detail: redact(check.detail), fix: check.fix && redact(check.fix) });
  for (const [section, checks] of sections.map((each) => [each, attempt("settings", looks[each])] as const))
    yield { section, checks: (await checks).map(hidden) };
}
