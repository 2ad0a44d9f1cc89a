import { readFileSync } from "node:fs";
import { packagePath } from "../../../../core/package-path.ts";
import { inviteAdmin } from "../../../../features/accounts/pairing.ts";
import { action, query } from "../../../../workers/feature/operation.ts";
import { readUrls } from "../../channels/github/settings.ts";
import { beginApp, finishApp, looksPublic } from "./github-app.ts";
import { choose, startingPoint } from "./starting-point.ts";

export const setup = {
  get: query({ needs: "admin" }, async (call) => {
    const { services, settings, env, origin } = call;
    const { db } = services.store;
    const address = settings.publicUrl ?? origin;
    const { webUrl } = readUrls(env);
    const slug = services.channels.get("github")?.mention().slice(1);
    const apps = webUrl === "https://github.com" ? "apps" : "github-apps";
    const [repositories, events] = await Promise.all([
      db.place.count({ where: { channel: "github", joined: true } }),
      db.event.findMany({
        orderBy: { seq: "desc" },
        take: 3,
        select: { id: true, channel: true, kind: true, actorName: true, outcome: true, rule: true, receivedAt: true },
      }),
    ]);
    return {
      policy: startingPoint(call),
      address,
      isReachable: looksPublic(address),
      installUrl: slug && `${webUrl}/${apps}/${slug}/installations/new`,
      repositories,
      slackManifest: readFileSync(packagePath("slack-manifest.yml"), "utf8").replace(/^#.*\n/, ""),
      events,
    };
  }),
  choose,
  beginApp,
  finishApp,

  /** Makes whoever says the code in a DM an admin. */
  invite: action({ needs: "admin", isVerbatim: true }, async ({ services, caller }) => {
    const code = await services.store.transaction(({ db }) => inviteAdmin(db, caller.actor));
    const link = services.channels.get("telegram")?.startLink?.(code);
    return { code, link: await link?.catch(() => undefined) };
  }),
};
