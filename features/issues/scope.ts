import { reachOf, withinReach } from "../../core/audience/audience.ts";
import type { Forge } from "../../core/forge/forge.ts";
import { joinPlace, type Place } from "../../core/places/places.ts";
import { defaultRepositories } from "../../core/policy/chats.ts";
import { storedRepoFile } from "../../core/policy/repo-files.ts";
import { matchesName } from "../../policies/patterns.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { offeredRights } from "../../workers/feature/feature.ts";
import type { SessionContext, SessionTool } from "../../workers/feature/session-tool.ts";
import { weigh } from "../../workers/gate/weigh.ts";
import { openPlace } from "../../workers/tools/context.ts";

const MAX_REPOSITORIES = 400;

export type Scope = { forge: Forge; places: Place[] };

/** The repository that is named or meant. With none such, or `everywhere`, all that the Session may read. */
export async function scopeOf(
  context: SessionContext,
  tool: SessionTool,
  { repo, everywhere }: { repo?: string; everywhere?: boolean },
): Promise<Scope> {
  const { services, session, thread } = context;
  const { db } = services.store;
  const isMeant = services.channels.get(thread.place.channel)?.forge ?? defaultRepositories(services, thread.place)[0];
  const { name: channel, forge } = [...services.channels.values()].find((each) => each.forge) ?? {};
  if (repo || (isMeant && !everywhere) || !forge) {
    const { forge, place } = await openPlace(context, repo);
    return { forge, places: [place] };
  }

  const inReach = async () =>
    db.place.findMany({
      where: { ...withinReach(await reachOf(services, session)), channel, joined: true },
      orderBy: { name: "asc" },
    });
  const known = await inReach();
  if (known.length > MAX_REPOSITORIES)
    throw new ToolError(
      `One search covers ${MAX_REPOSITORIES} repositories, and there are more. Name one in \`repo\`.`,
    );
  // As for one repository, who can read each is asked afresh, since a webhook can be missed.
  const current = new Map((await forge.describeAll(known)).map((each) => [each.id, each]));
  for (const { id, name, visibility } of known) {
    const now = current.get(id);
    if (now && (now.name !== name || now.visibility !== visibility)) await joinPlace(db, now);
  }
  const places: Place[] = [];
  for (const place of await inReach())
    if (current.get(place.id)?.visibility === place.visibility && (await isAllowed(context, tool, place)))
      places.push(place);
  if (places.length > 0) return { forge, places };
  const offer = thread.place.owner && (await offeredRights(services, context.origin));
  throw new ToolError(
    `No repository can be read from this Thread. ${offer || "For private ones, ask in one of them, or in a DM."}`,
  );
}

/** The gate has weighed the call for one Place. Weighing costs requests, so it is done only where a rule could forbid it. */
async function isAllowed(context: SessionContext, tool: SessionTool, place: Place): Promise<boolean> {
  const { tools } = storedRepoFile(place);
  const limits = context.services.live.policy.grants.filter((grant) => grant.do !== "allow");
  const limited = [...limits.flatMap((grant) => grant.tools), ...(tools?.deny ?? []), ...(tools?.approve ?? [])];
  if (!matchesName(limited, [tool.name])) return true;
  return (await weigh(context, { ...tool, target: async () => place }, {})).verdict.do === "allow";
}
