import type { Db } from "../../core/database/client.ts";
import { getPlace, type Place } from "../../core/places/places.ts";
import type { Services } from "../../core/services.ts";
import { fromNow, MINUTE_MS } from "../../core/time.ts";
import type { Policy } from "../../policies/schema.ts";
import type { Workspace } from "./jobs.ts";
import { isOnline, LOCAL, type Runner, serves } from "./runners.ts";

/** How long a Runner that has gone is waited for. */
export const PATIENCE_MS = 5 * MINUTE_MS;

/** A Workspace's Place, and that of its Session, whose words its commands may hold. They differ after `check_out`. */
export type Site = { place: Place; from: Place; isRepository: boolean };

export async function siteOf(db: Db, { id, placeId, base }: Pick<Workspace, "id" | "placeId" | "base">): Promise<Site> {
  const [place, session] = await Promise.all([
    getPlace(db, placeId),
    db.session.findUnique({ where: { id }, select: { place: true } }),
  ]);
  return { place, from: session?.place ?? place, isRepository: base !== null };
}

export const servesSite = (policy: Policy, runner: Parameters<typeof serves>[1], { place, from, isRepository }: Site) =>
  serves(policy, runner, place, isRepository) &&
  (from.id === place.id || serves(policy, runner, from, isRepository && from.channel === place.channel));

/** Why no command can run there now, with the fix. The local Runner is started on demand, so it need not be online. */
export async function whyNoRunner({ store, live: { policy } }: Services, site: Site): Promise<string | undefined> {
  const known = (await store.db.read<Runner>`SELECT * FROM "Runner"`).filter(
    (each) => each.hash && servesSite(policy, each, site),
  );
  const others = known.filter(({ isLocal }) => !isLocal);
  if (others.some(({ seenAt }) => seenAt && seenAt > fromNow(-PATIENCE_MS))) return;
  if (servesSite(policy, LOCAL, site)) {
    const online = known.filter(isOnline);
    const fault = policy.runners.require_sandbox && online.every((each) => each.fault) && online[0]?.fault;
    return fault
      ? `The Runner has no sandbox: ${fault}. An admin can mend that, add a Runner on another machine, or opt out of the sandbox (docs/runners.md).`
      : undefined;
  }
  const where = site.from.id === site.place.id ? site.place.name : `both ${site.place.name} and ${site.from.name}`;
  return others.length > 0
    ? `Every Runner that may serve ${where} is offline. An admin can see them with \`heddle runner list\`.`
    : `No Runner may serve ${where}. An admin can add one with \`heddle runner add\`, or change \`runners\` in the policy.`;
}
