import { exposureOf } from "../../core/events/exposure.ts";
import { strangerAmong } from "../../core/rights/trust.ts";
import type { RouterContext } from "../feature/router-tool.ts";
import { wasAskedFor } from "../gate/asked.ts";

/** The Router cannot wait for an Approval. Once exposed, it makes only the choices that its requester asked for. */
export async function mayChoose(context: RouterContext, describe: () => Promise<string | undefined> | string) {
  const { services, thread, journal, items, person, authority } = context;
  const exposure = await exposureOf(services.store.db, journal.id);
  const others = exposure.filter((source) => !person?.accounts.includes(source));
  if ((await strangerAmong(services, others, thread.place)).length === 0) return true;
  const choice = await describe();
  const payer = { placeId: thread.placeId, personId: person?.id, trust: authority.trust };
  const events = items.map(({ event }) => event);
  return choice !== undefined && wasAskedFor({ ...context, payer }, events, choice);
}
