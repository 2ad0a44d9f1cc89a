import type { Log } from "../../../core/logs/log.ts";
import { createModels } from "../../../core/models/index.ts";
import type { Providers } from "../../../core/models/plugin-provider.ts";
import type { Connections } from "./connections.ts";

/** One object, whose members are replaced. A call that is under way ends on the model that it began with. */
export async function followModels(
  connections: Connections,
  log: Log,
  providers: Providers,
  named: Parameters<typeof createModels>[3],
) {
  const models = createModels({}, log);
  await connections.follow("model", () => {
    Object.assign(
      models,
      { transcriber: undefined, embedder: undefined },
      createModels(connections.env, log, providers, named),
    );
  });
  return models;
}
