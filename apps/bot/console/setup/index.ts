import { getPolicyVersion } from "../../../../core/policy/versions.ts";
import { query } from "../../../../workers/feature/operation.ts";
import { beginApp, describeApp, finishApp } from "./github-app.ts";
import { choose, startingPoint } from "./starting-point.ts";

export const setup = {
  get: query({ needs: "admin" }, async (call) => {
    const events = await call.services.store.db.event.findMany({
      orderBy: { seq: "desc" },
      take: 3,
      select: { id: true, channel: true, kind: true, actorName: true, outcome: true, rule: true, receivedAt: true },
    });
    const policy = startingPoint(await getPolicyVersion(call.services.store.db));
    return { policy, app: await describeApp(call), events };
  }),
  choose,
  beginApp,
  finishApp,
};
