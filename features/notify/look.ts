import type { Forge } from "../../core/forge/forge.ts";
import { versionOf } from "../../core/forge/releases.ts";
import { CHECK_NAME } from "../../core/forge/review-marks.ts";
import { hashOf } from "../../core/hash.ts";
import { recognise } from "../../core/people/logins.ts";
import type { Place } from "../../core/places/places.ts";
import { trustOf } from "../../core/rights/trust.ts";
import { counted } from "../../core/text.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { openPlace } from "../../workers/tools/context.ts";

export const KINDS = ["merge", "review", "approval", "ci", "release"] as const;

/** What a Session waits for. `told` are the keys of what it has been told of already. */
export type Wait = {
  for: (typeof KINDS)[number];
  repo: string;
  number?: number;
  ref?: string;
  since: number;
  told: string[];
};

/** It is in code's words and those of the repository's own people, and so exposes nothing. */
export type News = { text: string; key?: string };

type Looking = Wait & { context: SessionContext; forge: Forge; place: Place };

const UNFINISHED = ["queued", "requested", "waiting", "pending", "in_progress"];
const PASSING = ["success", "neutral", "skipped"];
const CI_BEGINS_MS = 30 * MINUTE_MS;

/** Asks the forge how things stand now, so that neither an early nor a missed Event can make a wait hang. */
export async function lookFor(context: SessionContext, wait: Wait): Promise<News | undefined> {
  const { forge, place } = await openPlace(context, wait.repo);
  const looking = { ...wait, context, forge, place };
  if (wait.for === "release") return release(looking);
  if (!wait.number) return ci(looking, await forge.repository(place).resolve(wait.ref));
  const { kind, state, url } = await forge.item(place, wait.number);
  const closed = kind === "pull" ? "closed without being merged" : "closed";
  if (state !== "open") return { text: `${url} has been ${state === "merged" ? "merged" : closed}.` };
  if (wait.for === "merge") return;
  if (kind !== "pull")
    throw new ToolError(`#${wait.number} is an issue, so you can only wait for \`merge\`, which its closing ends.`);
  const { head, writer } = await forge.pull(place, wait.number);
  return wait.for === "ci"
    ? ci(looking, head.sha)
    : review({ ...looking, number: wait.number }, head.sha, writer.actor.id);
}

/** Anyone can review in public, so only someone who is trusted there counts, and only on the code as it is now. */
async function review(looking: Looking & { number: number }, head: string, author: string): Promise<News | undefined> {
  const {
    context: { services },
    forge,
    place,
    told,
  } = looking;
  const verdicts = await forge.verdicts(place, looking.number);
  const isWanted = (state: string) => looking.for === "review" || state === "approved";
  for (const [index, { state, sha, url, reviewer }] of [...verdicts.entries()].reverse()) {
    if (told.includes(hashOf(url))) return;
    const isOverruled = verdicts
      .slice(index + 1)
      .some((later) => later.reviewer.id === reviewer.id && later.state !== "commented");
    if (sha !== head || !isWanted(state) || isOverruled || reviewer.kind !== "person" || reviewer.id === author)
      continue;
    const actor = (await recognise(services.store, [reviewer]))(reviewer);
    if ((await trustOf(services, actor, place)) !== "stranger")
      return { text: `${reviewer.id} has reviewed it (${state.replace("_", " ")}): ${url}`, key: hashOf(url) };
  }
}

async function ci({ forge, place, since, told }: Looking, sha: string): Promise<News | undefined> {
  const checks = (await forge.checks(place, sha)).filter(({ name }) => name !== CHECK_NAME);
  const on = `on ${sha.slice(0, 7)}`;
  if (checks.length === 0)
    return Date.now() - since > CI_BEGINS_MS
      ? { text: `No check has begun ${on} in half an hour. It may have no CI, or need a maintainer to start it.` }
      : undefined;
  if (checks.some(({ state }) => UNFINISHED.includes(state)) || (await forge.hasJobsToCome(place, sha))) return;
  const failed = checks.filter(({ state }) => !PASSING.includes(state)).length;
  if (failed === 0) return { text: `CI is green ${on}: ${counted(checks.length, "check")}, and none failed.` };
  const key = hashOf([sha, checks.map(({ id, state }) => `${id} ${state}`).sort()]);
  const text = `CI has failed ${on}: ${failed} of ${counted(checks.length, "check")}. list_checks says which. Waiting again waits for another result.`;
  return told.includes(key) ? undefined : { text, key };
}

async function release({ forge, place, ref, since, told }: Looking): Promise<News | undefined> {
  const found = (await forge.releases(place)).find(({ tag, publishedAt, isPrerelease }) => {
    const isNext = !isPrerelease && Number(publishedAt) >= since && !told.includes(hashOf(tag));
    return publishedAt && (ref ? versionOf(tag) === versionOf(ref) : isNext);
  });
  return found && { text: `${found.tag} has been released: ${found.url}`, key: hashOf(found.tag) };
}
