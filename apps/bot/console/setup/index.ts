import { z } from "zod";
import { inviteAdmin } from "../../../../features/accounts/pairing.ts";
import { action, query } from "../../../../workers/feature/operation.ts";
import { beginApp, describeApp, finishApp } from "./github-app.ts";
import { choose, startingPoint } from "./starting-point.ts";

export const setup = {
  get: query({ needs: "admin" }, async (call) => {
    const events = await call.services.store.db.event.findMany({
      orderBy: { seq: "desc" },
      take: 3,
      select: { id: true, channel: true, kind: true, actorName: true, outcome: true, rule: true, receivedAt: true },
    });
    return { policy: startingPoint(call), app: await describeApp(call), events };
  }),
  choose,
  beginApp,
  finishApp,

  /** Makes whoever says the code in a DM an admin. */
  invite: action(
    { needs: "admin", isVerbatim: true, input: z.object({ channel: z.string() }) },
    async ({ services, caller }, { channel }) => {
      const code = await services.store.transaction(({ db }) => inviteAdmin(db, caller.actor));
      const link = services.channels.get(channel)?.startLink?.(code);
      return { code, link: await link?.catch(() => undefined) };
    },
  ),
};
