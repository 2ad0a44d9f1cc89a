import { closest, distance } from "fastest-levenshtein";
import { settingsSchema as server } from "../../../core/config/settings.ts";
import { settingsSchema as watchdog } from "../../../core/health/settings.ts";
import { settingsSchema as embeddings } from "../../../core/models/embeddings.ts";
import { MODEL_SETTINGS } from "../../../core/models/settings.ts";
import { settingsSchema as github } from "../channels/github/settings.ts";
import { settingsSchema as slack } from "../channels/slack/settings.ts";
import { settingsSchema as telegram } from "../channels/telegram/settings.ts";
import { settingsSchema as metrics } from "../metrics-guard.ts";
import { type Check, warn } from "./check.ts";

const KNOWN = [
  ...[server, watchdog, metrics, embeddings, github, slack, telegram].flatMap(({ shape }) => Object.keys(shape)),
  ...MODEL_SETTINGS,
  "HEDDLE_MCP_CONFIG",
  "HEDDLE_PLUGINS",
  "HEDDLE_RUNNER_TOKEN",
];

/** Plugins and other programs have settings of their own, so only a name that is very near to Heddle's is a fault. */
export function checkSpelling(names: string[]): Check[] {
  return names.flatMap((name) => {
    const meant = closest(name.toUpperCase(), KNOWN);
    const isSlip = name !== meant && distance(name.toUpperCase(), meant) <= Math.min(2, meant.length / 5);
    return isSlip ? warn("spelling", `Heddle does not read ${name}, in .env.`, `If you mean ${meant}, rename it.`) : [];
  });
}
