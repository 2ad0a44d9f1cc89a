import type { z } from "zod";
import { CHANNEL_SETTINGS } from "../../apps/bot/channels/index.ts";
import { settingsSchema as metrics } from "../../apps/bot/metrics-guard.ts";
import { settingsSchema as server } from "../../apps/bot/settings.ts";
import { endpointsSchema, optionsSchema } from "../../core/logs/traces.ts";
import { settingsSchema as embeddings } from "../../core/models/embeddings.ts";
import { sharedSchema, tierSchema, transcriptionSchema } from "../../core/models/settings.ts";
import { settingsSchema as watchdog } from "../../features/watchdog/settings.ts";
import { settingsSchema as search } from "../../features/web/settings.ts";
import { asWritten, code, explain, fieldsOf, table } from "./fields.ts";

function tableOf(schemas: z.ZodType[], prefix = ""): string {
  const fields = schemas.flatMap((schema) => fieldsOf(asWritten(schema)));
  return table(
    ["Setting", "Default", "Meaning"],
    fields.map(([name, field]) => [code(prefix + name), ...explain(name, field)]),
  );
}

export const settingTables = () => ({
  server: tableOf([server]),
  models: tableOf([sharedSchema], "OPENAI_"),
  tier: tableOf([tierSchema], "HEDDLE_STRONG_"),
  tierNames: table(
    ["Fast", "Second server, strong", "Second server, fast"],
    fieldsOf(asWritten(tierSchema)).map(([name]) =>
      ["FAST", "FALLBACK_STRONG", "FALLBACK_FAST"].map((tier) => code(`HEDDLE_${tier}_${name}`)),
    ),
  ),
  otherModels: tableOf([embeddings, transcriptionSchema]),
  channels: tableOf(CHANNEL_SETTINGS),
  search: tableOf([search]),
  watching: tableOf([watchdog, metrics, endpointsSchema, optionsSchema]),
});
