import { z } from "zod";
import { type Health, listHealth } from "../../../../core/health/health.ts";
import { hasModels } from "../../../../core/models/index.ts";
import { LIVE } from "../../../../core/sessions/sessions.ts";
import { isOnline, listRunners } from "../../../../features/runners/runners.ts";
import { latestBulletin } from "../../../../features/watchdog/bulletins.ts";
import { inAudiences } from "../../../../workers/feature/caller.ts";
import type { Call } from "../../../../workers/feature/operation.ts";
import { reading } from "../../../../workers/operations/reading.ts";
import { showSessions } from "../sessions/sessions.ts";
import { readDays } from "./charts.ts";
import { readNeeds } from "./needs.ts";

type Part = Pick<Health, "kind" | "name" | "detail"> & { ok: boolean | null };

/** The watchdog's checks. A Runner's own heartbeat is fresher, and a Channel may be newer than the last check. */
async function readHealth({ services }: Call): Promise<Part[]> {
  const { db } = services.store;
  const [checked, runners] = await Promise.all([listHealth(db), listRunners(db)]);
  const isChecked = (name: string) => checked.some((part) => part.kind === "channel" && part.name === name);
  return [
    ...checked
      .filter(({ kind }) => kind !== "runner")
      .map(({ kind, name, ok, detail }) => ({ kind, name, ok, detail })),
    ...[...services.channels.values()]
      .filter(({ name, isInternal }) => !isInternal && !isChecked(name))
      .map(({ name }): Part => ({ kind: "channel", name, ok: null, detail: "On, and not checked yet." })),
    ...runners
      .filter(({ hash }) => hash !== null)
      .map((runner): Part => {
        const fault = isOnline(runner) ? runner.fault : "It is not connected.";
        return { kind: "runner", name: runner.name, ok: !fault, detail: fault ?? "Connected." };
      }),
  ];
}

export const overview = {
  /** Health and Bulletins speak of every Place, so viewers have neither. */
  get: reading(z.object({}), async (call) => {
    const { services, caller } = call;
    const { db } = services.store;
    const isLive = { state: { in: LIVE }, parentId: null, ...inAudiences(caller) };
    const [needs, days, live, liveCount, health, bulletin] = await Promise.all([
      readNeeds(call),
      readDays(call),
      db.session.findMany({ where: isLive, orderBy: [{ state: "asc" }, { updatedAt: "desc" }], take: 5 }),
      db.session.count({ where: isLive }),
      caller.reach ? undefined : readHealth(call),
      caller.reach ? undefined : latestBulletin(db),
    ]);
    const dayCeiling = caller.reach ? null : services.live.policy.budgets.total.day;
    return {
      needs,
      days,
      live: await showSessions(call, live),
      liveCount,
      health,
      bulletin,
      dayCeiling,
      isSetUp: hasModels(call.connections.env),
    };
  }),
};
