import { z } from "zod";
import { audienceOf, hasWidened, mayRead } from "../../core/audience/audience.ts";
import { storable } from "../../core/database/storable.ts";
import { hashOf } from "../../core/hash.ts";
import { personOf } from "../../core/people/accounts.ts";
import { namesOf, type Place } from "../../core/places/places.ts";
import { defaultRepositories } from "../../core/policy/chats.ts";
import { repoFileOf, storedRepoFile } from "../../core/policy/repo-files.ts";
import { givenTrust, isWriter } from "../../core/rights/trust.ts";
import type { Services } from "../../core/services.ts";
import { forgeNames } from "../../core/services.ts";
import { type Call, judge, type Rights, strictness, type Verdict } from "../../policies/grants.ts";
import { trustUnder } from "../../policies/trust.ts";
import { DeniedError } from "../agent/tool.ts";
import { offeredRights } from "../feature/feature.ts";
import type { SessionContext, SessionTool } from "../feature/session-tool.ts";
import { openPlace } from "../tools/context.ts";
import { weighExposure } from "./exposure.ts";

/** A call, as the gate sees it. `choice` is how it is put to the judge of what was asked for. */
export type Weighed = { place: Place; call: Call; verdict: Verdict; choice?: string };

/** The arguments that mean the same in every tool that has them. */
type Common = { repo?: string; confidence?: number };

/**
 * The policy and the rights of the requester, of everyone who has steered the Session and of those whose words it has read, as they are now.
 * `mayWiden`: the requester has approved this content for a wider Audience.
 */
export async function weigh(
  context: SessionContext,
  tool: SessionTool,
  args: unknown,
  mayWiden = false,
): Promise<Weighed> {
  const { services, role } = context;
  const radius = (await tool.radiusOf?.(args, context)) ?? tool.radius ?? "read";
  const { repo, confidence = 0 } = args as Common;
  const { place: own, ...session } = await services.store.db.session.findUniqueOrThrow({
    where: { id: context.session.id },
    include: { place: true },
  });
  if (radius !== "read" && hasWidened(session, own))
    throw new DeniedError("This Thread has become visible to more people. End your work.");

  const takesRepo = tool.args instanceof z.ZodObject && "repo" in tool.args.shape;
  const named = repo || (takesRepo && defaultRepositories(services, own)[0]);
  const place = (await tool.target?.(args, context)) ?? (named ? (await openPlace(context, named)).place : own);
  const changes = radius === "write" || radius === "irreversible";
  async function isWider(): Promise<boolean> {
    // What a global tool writes may be read anywhere.
    if (tool.isGlobal) return session.visibility !== "public" || own.visibility !== "public";
    return tool.isWider?.(args, context) ?? !(await mayRead(services, audienceOf(place), session));
  }
  const common = {
    tool: tool.name,
    radius,
    alwaysAsks: tool.alwaysAsks,
    role: role.name,
    place: namesOf(place),
    from: namesOf(own),
    confidence,
    isGlobal: tool.isGlobal,
    isWider: (changes || tool.isWider !== undefined) && !mayWiden && !tool.staysInSandbox && (await isWider()),
    repoFiles: await Promise.all([...new Set([own.id, place.id])].map((id) => repoFileOf(services, { id }))),
  };
  const callFor = async (actor: string | null) => ({ ...common, ...(await rightsOf(context, actor, place)) });
  const call = await callFor(session.requester);
  const calls = [call, ...(await Promise.all(session.steerers.map(callFor)))];
  const strictest = (known?: Pick<Call, "exposure" | "isChoice">) =>
    calls
      .map((each) => judge(services.live.policy, { ...each, ...known }))
      .reduce((most, each) => (strictness(each) > strictness(most) ? each : most));

  const weighed = { place, call, verdict: strictest() };
  // Having been asked for is also all that exposure would demand of a choice.
  const asChoice = strictest({ isChoice: true });
  if (changes && asChoice.do === "approve" && asChoice.unlessAsked) {
    const act = await tool.whenExposed?.(args, place, context);
    if (typeof act === "object") return { ...weighed, verdict: asChoice, choice: act.choice };
  }
  const exposed = await weighExposure(context, tool, args, weighed, session);
  return exposed ? { ...weighed, verdict: strictest({ exposure: exposed.exposure }), choice: exposed.choice } : weighed;
}

async function rightsOf({ services, session }: SessionContext, actor: string | null, place: Place) {
  if (!actor) return { rights: "unasked" as const, actor: [] };
  const person = await personOf(services.store.db, actor);
  const is = (rights: Rights) => ({ rights, actor: person.names });
  if (session.trust === "stranger") return is("strangers");
  const given = await givenTrust(services, person, place);
  const trust = trustUnder(services.live.policy.trust, person.names, given);
  if (isWriter(trust, given)) return is("writers");
  // Elsewhere they are a stranger by default. In the Session's own Place, they have lost their trust since they asked.
  return is(trust === "stranger" && place.id === session.placeId ? "strangers" : "trusted");
}

type Offer = Pick<Call, "tool" | "radius" | "role" | "rights" | "actor">;

/** What the policy would say to a sure call that stays in its own Place. It decides which tools are offered. */
export function judgeOffer({ live }: Services, place: Place, offer: Offer): Verdict {
  const names = namesOf(place);
  const repoFiles = [storedRepoFile(place)];
  return judge(live.policy, { ...offer, place: names, from: names, repoFiles, confidence: 1, isWider: false });
}

/** A call that the gate has not refused, as an Approval would show it. */
export type Action = Weighed & { args: unknown; shown: string; hash: string };

export async function actionOf(
  context: SessionContext,
  tool: SessionTool,
  args: unknown,
  mayWiden = false,
): Promise<Action> {
  const weighed = await weigh(context, tool, args, mayWiden);
  const { place, verdict } = weighed;
  if (verdict.do === "deny") {
    const { services, origin } = context;
    const mayGain =
      verdict.lacksRight && weighed.call.rights === "trusted" && forgeNames(services).includes(place.channel);
    const offer = mayGain && !context.isPrivate && (await offeredRights(services, origin));
    throw new DeniedError(offer ? `${tool.name} takes write access there. ${offer}` : verdict.reason);
  }
  const { repo: _, confidence: __, ...rest } = args as Common;
  const described = await tool.show?.(args, place, context);
  if (verdict.do === "approve") await tool.requireShown?.(context);
  // The hash leaves the JSON below out, as stored arguments come back with their keys in another order.
  const shown = described ?? `${tool.name.replaceAll("_", " ")}, in ${place.name}\n${JSON.stringify(rest, null, 2)}`;
  const meant = tool.meant ? [await tool.meant(args, context)] : [];
  return { ...weighed, args, shown, hash: hashOf(storable([tool.name, place.id, rest, described, ...meant])) };
}
