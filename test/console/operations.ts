import { onTestFinished } from "vitest";
import { Connections } from "../../apps/bot/connections/connections.ts";
import { serviceFor } from "../../apps/bot/console/service.ts";
import { findVisitor } from "../../apps/bot/console/visitor.ts";
import { readSettings } from "../../apps/bot/settings.ts";
import { readSecret } from "../../core/config/secret.ts";
import { setLevel } from "../../core/rights/levels.ts";

/** The console's operations as one person calls them, with no browser. A refusal is thrown as `kind: message`. */
export async function operationsOf(
  { services, env, url: origin, connections = { env, given: env } },
  actor = "github:ada",
  level?,
) {
  if (level) await setLevel(services, actor, level, "github:ada");
  const settings = readSettings(env);
  const secret = readSecret(settings);
  const caller = await findVisitor(services, actor);
  const call = { services, settings, env, connections, secret, origin, caller };
  return serviceFor(call).serve(({ kind, message }) => {
    throw new Error(`${kind}: ${message}`);
  });
}

/** Those for connections, as a second process that serves the console would have them. */
export async function connectionsOf(heddle) {
  const connections = new Connections(heddle.env, readSettings(heddle.env));
  await connections.watch(heddle.db, heddle.services.log);
  onTestFinished(() => connections.stop());
  return (await operationsOf({ ...heddle, connections })).connections;
}
