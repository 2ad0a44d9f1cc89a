import { getPolicyVersion } from "../../../../core/policy/versions.ts";
import { query } from "../../../../workers/feature/operation.ts";
import { showEvents } from "../../../../workers/operations/events.ts";
import { CONSOLE_RULE } from "../../../../workers/operations/speaking.ts";
import { beginApp, describeApp, finishApp } from "./github-app.ts";
import { choose, startingPoint } from "./starting-point.ts";

export const setup = {
  get: query({ needs: "admin" }, async (call) => {
    const { store, channels } = call.services;
    const outside = [...channels.values()].flatMap(({ name, isInternal }) => (isInternal ? [] : name));
    // Only what came through a Channel shows that it works.
    const events = await store.db.event.findMany({
      where: {
        channel: outside.length > 0 ? { in: outside } : undefined,
        actorKind: { not: "self" },
        OR: [{ rule: null }, { rule: { not: CONSOLE_RULE } }],
      },
      orderBy: { seq: "desc" },
      take: 3,
    });
    const policy = startingPoint(await getPolicyVersion(store.db));
    return { policy, app: await describeApp(call), events: await showEvents(call, events, 100) };
  }),
  choose,
  beginApp,
  finishApp,
};
