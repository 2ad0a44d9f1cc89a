import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { envFile, readEnvFile } from "../../../core/config/env-file.ts";
import { readSecret } from "../../../core/config/secret.ts";
import { type Environment, expandHome, type Settings } from "../../../core/config/settings.ts";
import { attempt, type Check, off, ok, warn } from "../../../core/health/check.ts";
import { CHANNEL_FILES } from "../channels/index.ts";
import { FEATURES } from "../features.ts";
import { METRICS_FIX, metricsTokenOf, signOfReach } from "../metrics-guard.ts";
import { loadPlugins } from "../plugins.ts";
import { checkSpelling } from "./spelling.ts";
import type { Stored } from "./stored.ts";

const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

/** The model's and the Channels' settings are checked with those. */
export async function checkSettings(env: Environment, settings: Settings, stored?: Stored): Promise<Check[]> {
  const [file, isTenant] = [envFile(), Boolean(process.env.HEDDLE_TENANT)];
  const both = isFile(file) ? `the environment and ${resolve(file)}` : "the environment (there is no .env here)";
  const source = isTenant ? file : both;
  const faults = await Promise.all([
    attempt("metrics", () => checkMetrics(env, stored?.env)),
    ...FEATURES.flatMap(({ doctor }) => doctor?.settings?.(stored?.env ?? env) ?? []),
    ...(stored?.looks ?? []).map((look) => look()),
    attempt("plugins", async () => (await loadPlugins(env)) && []),
    attempt("secret", () => checkSecret(settings), "Run this as the user who runs Heddle."),
  ]);
  return [
    ok("source", `Read from ${source}. The data folder is ${settings.home}.`),
    ...faults.flat(),
    ...(stored?.faults ?? []),
    ...checkSpelling(Object.keys(readEnvFile())),
    ...(isTenant ? [] : checkOverrides(env)),
    ...checkModes([file, ...CHANNEL_FILES.map((name) => env[name]), join(settings.home, "secret.key")]),
    ...(settings.admins.length > 0 || stored?.hasAdmin
      ? []
      : [warn("admins", "No admin is named, so no chat hears of an Alert.", "Set HEDDLE_ADMINS, as in github:ada.")]),
  ];
}

function checkMetrics(given: Environment, env = given): Check[] {
  const sign = !metricsTokenOf(given) && signOfReach({ given, env });
  return sign ? [off("metrics", `/metrics is closed, as others can reach this server (${sign}).`, METRICS_FIX)] : [];
}

function checkSecret(settings: Settings): Check[] {
  if (settings.secretKey || existsSync(join(settings.home, "secret.key"))) readSecret(settings);
  return [];
}

function checkOverrides(env: Environment): Check[] {
  const isLost = ([name, value]: [string, string]) => value && env[name] !== value && env[name] !== expandHome(value);
  const lost = Object.entries(readEnvFile())
    .filter(isLost)
    .map(([name]) => name);
  if (lost.length === 0) return [];
  const detail = `The environment overrides what .env says of ${lost.join(", ")}.`;
  return [warn("overrides", detail, `If .env is right: unset ${lost.join(" ")}`)];
}

function checkModes(paths: (string | undefined)[]): Check[] {
  const open = paths.filter((path) => path && isFile(path) && statSync(path).mode & 0o004);
  if (open.length === 0) return [];
  return [warn("files", `Every user of this machine may read ${open.join(" and ")}.`, `chmod o-rwx ${open.join(" ")}`)];
}
