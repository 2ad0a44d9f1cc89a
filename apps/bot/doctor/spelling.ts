import { closest, distance } from "fastest-levenshtein";
import { type Check, warn } from "../../../core/health/check.ts";
import { settingsSchema as embeddings } from "../../../core/models/embeddings.ts";
import { MODEL_SETTINGS } from "../../../core/models/settings.ts";
import { CHANNEL_SETTINGS } from "../channels/index.ts";
import { FEATURES } from "../features.ts";
import { settingsSchema as metrics } from "../metrics-guard.ts";
import { settingsSchema as server } from "../settings.ts";

const KNOWN = [
  ...[server, metrics, embeddings, ...CHANNEL_SETTINGS].flatMap(({ shape }) => Object.keys(shape)),
  ...MODEL_SETTINGS,
  ...FEATURES.flatMap(({ doctor }) => doctor?.names ?? []),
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
