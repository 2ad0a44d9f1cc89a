import { existsSync } from "node:fs";
import { join } from "node:path";
import { SettingError, type Settings } from "../../../core/config/settings.ts";
import type { Part } from "../../../core/health/health.ts";

/** Left to itself, one part of a Heddle would make a database and a secret that the other parts never see. */
export function checkSharing({ databaseUrl, secretKey, home }: Settings, parts: readonly Part[]): void {
  const halves = parts.filter((part) => part !== "watchdog").length;
  const only = `--only ${parts.join(",")}`;
  const faults = [
    halves < 2 &&
      !databaseUrl &&
      `${only} needs DATABASE_URL: set it to the PostgreSQL that the other parts use. A private one is closed to them.`,
    halves === 1 &&
      !secretKey &&
      !existsSync(join(home, "secret.key")) &&
      `${only} needs HEDDLE_SECRET_KEY, the same for the web and the workers. ` +
        "Use the text of the secret.key that you have, or else make one with: openssl rand -hex 32",
  ].filter(Boolean);
  if (faults.length > 0) throw new SettingError(faults.join("\n"));
}
