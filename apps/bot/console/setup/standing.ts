import { latestCall } from "../../../../core/health/model-calls.ts";
import type { Call } from "../../../../workers/feature/operation.ts";
import { MODEL, serverNamed } from "../../connections/catalogue.ts";
import { TIERS } from "./model-prices.ts";

export type Standing = { state: "connected" | "not_tested" | "failed" | "off"; fault?: string };

type Sign = { at: Date; fault?: string };

/** What a trial of the first model server must have tried, to speak for what is in use. */
export const namedModels = ({ services: { live } }: Call, name: string) =>
  name === MODEL.name ? { fast: live.policy.models.fast, strong: live.policy.models.strong } : {};

/** Of a connection that is on, by the latest sign of it: a trial, a real call of a model, or the watchdog's check. */
export async function standingOf(call: Call, name: string): Promise<Standing> {
  const { connections, services } = call;
  const { values, trial } = connections.stateOf(name);
  const [named, server] = [namedModels(call, name), serverNamed(name)];
  const tried = TIERS.every((tier) => trial?.named[tier] === named[tier]) ? trial : undefined;
  const latest = (sign?: Sign | null) => (sign && (!tried || sign.at > tried.at) ? sign : tried);

  async function signs(): Promise<(Sign | undefined)[]> {
    if (server) return Promise.all(TIERS.map(async (tier) => latest(await latestCall(services, tier, server))));
    const check = await services.store.db.health.findFirst({ where: { kind: "channel", name } });
    return [latest(check && { at: check.checkedAt, fault: check.ok ? undefined : check.detail })];
  }

  const known = await signs();
  const faults = new Set(known.flatMap((sign) => sign?.fault ?? []));
  if (faults.size > 0) return { state: "failed", fault: services.redact([...faults].join(" ")) };
  if (services.channels.has(name)) return { state: "connected" };
  // Stored settings were tried as they were saved, but with their own models and not the policy's.
  const wasTried = Object.keys(values).length > 0 || known.some(Boolean);
  const isUntried = TIERS.some((tier, index) => named[tier] && !known[index]);
  return { state: wasTried && !isUntried ? "connected" : "not_tested" };
}
