import { z } from "zod";
import { type Health, listHealth } from "../../../../core/health/health.ts";
import { hasModels } from "../../../../core/models/index.ts";
import { LIVE } from "../../../../core/sessions/sessions.ts";
import { inAudiences } from "../../../../workers/feature/caller.ts";
import { type Call, query } from "../../../../workers/feature/operation.ts";
import { reading } from "../../../../workers/operations/reading.ts";
import { showSessions } from "../sessions/sessions.ts";
import { readDays } from "./charts.ts";
import { readNeeds } from "./needs.ts";

type Part = Pick<Health, "kind" | "name" | "detail"> & { ok: boolean | null };

/** The watchdog's checks. A feature may know its own parts better, and a Channel may be newer than the last check. */
async function readHealth({ services }: Call): Promise<Part[]> {
  const { db } = services.store;
  const [checked, ...fresh] = await Promise.all([
    listHealth(db),
    ...services.features.flatMap(({ health }) => health?.(db) ?? []),
  ]);
  const isChecked = (name: string) => checked.some((part) => part.kind === "channel" && part.name === name);
  return [
    ...checked
      .filter(({ kind }) => kind !== "runner")
      .map(({ kind, name, ok, detail }) => ({ kind, name, ok, detail })),
    ...[...services.channels.values()]
      .filter(({ name, isInternal }) => !isInternal && !isChecked(name))
      .map(({ name }): Part => ({ kind: "channel", name, ok: null, detail: "On, and not checked yet." })),
    ...fresh.flat(),
  ];
}

const text = z.string();
const check = z.object({ kind: text, name: text, ok: z.boolean(), detail: text, since: z.date(), checkedAt: z.date() });

export const overview = {
  /** Health speaks of every Place, so viewers have none. */
  get: reading(z.object({}), async (call) => {
    const { services, caller } = call;
    const { db } = services.store;
    const isLive = { state: { in: LIVE }, parentId: null, ...inAudiences(caller) };
    const [needs, days, live, liveCount, health] = await Promise.all([
      readNeeds(call),
      readDays(call),
      db.session.findMany({ where: isLive, orderBy: [{ state: "asc" }, { updatedAt: "desc" }], take: 5 }),
      db.session.count({ where: isLive }),
      caller.reach ? undefined : readHealth(call),
    ]);
    const dayCeiling = caller.reach ? null : services.live.policy.budgets.total.day;
    return {
      needs,
      days,
      live: await showSessions(call, live),
      liveCount,
      health,
      dayCeiling,
      isSetUp: hasModels(call.connections.env),
    };
  }),
  /** What Heddle has to work with, so that an empty page advises only what can be done. */
  means: reading(z.object({}), async ({ services, connections }) => {
    const channels = [...services.channels.values()].filter(({ isInternal }) => !isInternal);
    return {
      model: hasModels(connections.env),
      channel: channels.length > 0,
      forge: channels.some(({ forge }) => forge),
    };
  }),
  health: query(
    {
      api: {
        route: "GET /health",
        scope: "admin",
        summary: "List processes, queues, Channels, model servers and Runners, as last checked",
      },
      returns: z.object({ checks: z.array(check) }),
    },
    async ({ services }) => ({ checks: await listHealth(services.store.db) }),
  ),
};
