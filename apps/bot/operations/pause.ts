import { z } from "zod";
import { setPaused } from "../../../core/policy/pause.ts";
import { action, query, type Route, type StoreCall } from "../../../workers/feature/operation.ts";

const returns = z.object({ paused: z.boolean(), author: z.string().optional(), since: z.date().optional() });

async function readPause({ services }: StoreCall) {
  const row = await services.store.db.pause.findFirst();
  return { paused: row !== null, ...row };
}

const switching = (paused: boolean, route: Route["route"], summary: string, done: string) =>
  action({ api: { route, scope: "admin", summary }, returns, says: () => done }, async (call: StoreCall) => {
    await setPaused(call.services.store, paused, call.caller.actor);
    return readPause(call);
  });

export const pause = {
  /** What keeps Heddle silent everywhere, of which every page warns. */
  get: query({ needs: "viewer" }, async ({ services: { store, live } }) => ({
    isPaused: (await store.db.pause.count()) > 0,
    isShadow: live.policy.shadow,
  })),
  read: query(
    { api: { route: "GET /pause", scope: "read", summary: "See whether Heddle is paused" }, returns },
    readPause,
  ),
  begin: switching(true, "POST /pause", "Pause all work", "Everything is paused."),
  end: switching(false, "POST /resume", "Resume work", "Work goes on."),
};
