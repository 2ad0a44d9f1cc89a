import type { Log } from "../../../core/logs/log.ts";
import { createModels, hasModels } from "../../../core/models/index.ts";
import type { Providers } from "../../../core/models/plugin-provider.ts";
import { FALLBACK, fieldsOf, MODEL } from "./catalogue.ts";
import type { Connections } from "./connections.ts";

/** One object, whose members are replaced. A call that is under way ends on the model that it began with. */
export async function followModels(
  connections: Connections,
  log: Log,
  providers: Providers,
  named: Parameters<typeof createModels>[3],
) {
  const models = createModels({}, log);
  function apply() {
    const { env, given } = connections;
    // A second server that was saved in the console rests while there is no first.
    const resting = hasModels(env)
      ? []
      : fieldsOf(FALLBACK.name).map(({ setting }) => [setting, given[setting]] as const);
    const made = createModels({ ...env, ...Object.fromEntries(resting) }, log, providers, named);
    Object.assign(models, { transcriber: undefined, embedder: undefined }, made);
  }
  await connections.follow(MODEL.name, apply);
  await connections.follow(FALLBACK.name, () => (connections.stateOf(FALLBACK.name).version > 0 ? apply() : undefined));
  return models;
}
