import { type Exposure, isOutside, merged, OUTSIDE } from "../../core/events/exposure.ts";
import { nameOf, personOf } from "../../core/people/accounts.ts";
import type { Place } from "../../core/places/places.ts";
import { givenTrust, isWriter, trustOf } from "../../core/rights/trust.ts";
import { forgeNames } from "../../core/services.ts";
import { oneLine } from "../../core/text.ts";
import { type Call, judge, strictness, type Verdict } from "../../policies/grants.ts";
import { trustUnder } from "../../policies/trust.ts";
import type { SessionContext, SessionTool } from "../feature/session-tool.ts";

type Unexposed = { place: Place; call: Call; verdict: Verdict };

/** What a call is to the policy, if the work has read the words of anyone who could not have it made. */
export async function weighExposure(
  context: SessionContext,
  tool: SessionTool,
  args: unknown,
  { place, call, verdict }: Unexposed,
  { requester, exposure: read }: { requester: string | null; exposure: Exposure },
): Promise<{ exposure: Call["exposure"]; choice?: string } | undefined> {
  const isSettled = verdict.do === "deny" || (verdict.do === "approve" && !verdict.waivable);
  if (call.radius === "read" || isSettled) return;
  // A name of the requester's may be what another account's words are stored under, so `call.actor` cannot tell.
  const own = requester ? (await personOf(context.services.store.db, requester)).accounts : [];
  const others = merged(read).filter((source) => !own.includes(source));
  if (others.length === 0) return;
  const act = (await tool.whenExposed?.(args, place, context)) ?? "words";
  if (act === "free") return;

  for (const source of others) {
    const theirs = { ...call, ...(await rightsOfSource(context, source, place)) };
    // A stranger is offered no tool that keeps something, such as a Memory or a Schedule.
    const isBarred = call.radius === "reply" && theirs.rights === "strangers";
    if (!isBarred && strictness(judge(context.services.live.policy, theirs)) <= strictness(verdict)) continue;
    const told = isOutside(source)
      ? OUTSIDE[source]
      : `the words of ${await nameFor(context, source)}, who could not have it done`;
    if (act === "words") return { exposure: { source: told, act } };
    return { exposure: { source: told, act: act.isOwnThread ? "choice_here" : "choice" }, choice: act.choice };
  }
}

/** Anyone chooses their own name, so it is short, quoted and free of markup. On a forge an account is its login. */
async function nameFor({ services, thread }: SessionContext, actor: string): Promise<string> {
  const { db } = services.store;
  const here = await db.event.findFirst({ where: { threadId: thread.id, actor }, orderBy: { seq: "desc" } });
  const name = here?.actorName ?? (await nameOf(db, actor));
  const [channel = "", login = ""] = actor.split(":");
  const known = name !== actor ? name : forgeNames(services).includes(channel) ? login : "";
  const plain = oneLine(known.replace(/[^\p{L}\p{M}\p{N} _[\]-]/gu, " "), 40);
  return plain ? `“${plain}”` : "someone else";
}

async function rightsOfSource(
  { services, thread }: SessionContext,
  source: string,
  place: Place,
): Promise<Pick<Call, "rights" | "actor">> {
  if (isOutside(source)) return { rights: "strangers", actor: [] };
  const person = await personOf(services.store.db, source);
  const actor = person.names;
  const given = await givenTrust(services, person, place);
  if (isWriter(trustUnder(services.live.policy.trust, actor, given), given)) return { rights: "writers", actor };
  return { rights: (await trustOf(services, source, thread.place)) === "stranger" ? "strangers" : "trusted", actor };
}
