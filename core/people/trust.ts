import type { Trust } from "../../policies/admission.ts";
import type { Place } from "../places/place.ts";
import { channelOf, type Services } from "../services.ts";

/** May ask the Place's Channel, so call it outside a transaction. */
export async function trustOf(services: Services, actor: string, place: Place): Promise<Trust> {
  if (services.admins.includes(actor)) return "admin";
  const isTrusted = actor.startsWith(`${place.channel}:`) && (await channelOf(services, place).trusts(actor, place));
  return isTrusted ? "trusted" : "stranger";
}
