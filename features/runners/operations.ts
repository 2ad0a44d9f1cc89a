import { Refusal } from "../../policies/refusal.ts";
import { byName } from "../../workers/feature/input.ts";
import { action, query, type StoreCall } from "../../workers/feature/operation.ts";
import { currentPolicy } from "../../workers/operations/reading.ts";
import { addRunner, isOnline, listRunners, newRunnerSchema, revokeRunner } from "./runners.ts";

export const runnerOperations = {
  list: query({ needs: "admin" }, async ({ services }: StoreCall) => {
    const { store } = services;
    const [all, jobs] = await Promise.all([
      listRunners(store.db),
      store.db.$queryRaw<{ runner: string | null; count: number }[]>`
        SELECT CASE WHEN state = 'sent' THEN runner END AS runner, count(*)::int FROM "Job" WHERE state <> 'done' GROUP BY 1`,
    ]);
    const jobsOf = (name: string | null) => jobs.find(({ runner }) => runner === name)?.count ?? 0;
    return {
      startsLocal: (await currentPolicy(services)).inForce.runners.local,
      queued: jobsOf(null),
      runners: all.map((runner) => {
        const { name, labels, repos, owner, folders, fault, seenAt, isLocal, hash } = runner;
        const state = !hash ? "revoked" : isOnline(runner) ? "online" : "offline";
        return { name, state, labels, repos, owner, folders, fault, seenAt, isLocal, jobs: jobsOf(name) };
      }),
    };
  }),

  add: action({ isVerbatim: true, input: newRunnerSchema }, async ({ services, caller }: StoreCall, wanted) => {
    if (wanted.repos.length === 0 && !wanted.owner)
      throw new Refusal("invalid", "Give it repositories, an owner or both, or it would get no work.");
    return { name: wanted.name, token: await addRunner(services, wanted, caller.actor) };
  }),

  revoke: action({ input: byName }, async ({ services, caller }: StoreCall, { name }) => {
    await revokeRunner(services.store, name, caller.actor);
    return `${name} is revoked.`;
  }),
};
