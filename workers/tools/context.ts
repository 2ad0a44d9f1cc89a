import { z } from "zod";
import { audienceOf, mayRead } from "../../core/audience/audience.ts";
import type { Tx } from "../../core/database/store.ts";
import type { EffectContent } from "../../core/effects/effect.ts";
import { createEffect, say } from "../../core/effects/effects.ts";
import type { Forge } from "../../core/forge/forge.ts";
import { createId } from "../../core/ids.ts";
import { joinPlace, type Place } from "../../core/places/places.ts";
import { defaultRepositories } from "../../core/policy/chats.ts";
import { ensureRepositoryThread, isOnPull, storedThread, type Thread } from "../../core/threads/threads.ts";
import { DeniedError, ToolError } from "../agent/tool.ts";
import { offeredRights } from "../feature/feature.ts";
import type { SessionContext } from "../feature/session-tool.ts";
import { noteCommit, openPull, scopeOf } from "./reading.ts";

export const repo = z.string().optional().describe("owner/name. Default: this Thread's.");
export const ref = z
  .string()
  .optional()
  .describe("A branch, tag, sha or pull/N/head. Default: this pull request's head, else the default branch.");
export const confidence = z.coerce
  .number<number>()
  .min(0)
  .max(1)
  .describe("From 0 to 1: how sure you are that this is right and wanted. If low, a person is asked first.");
export const number = z.coerce.number<number>().int().min(1);

export const from = number.optional().describe("The line to start at.");

/** Every tool reaches a repository through here. Its visibility is asked afresh, since a webhook can be missed. */
export async function openPlace(context: SessionContext, given?: string): Promise<{ forge: Forge; place: Place }> {
  const { services, session, thread } = context;
  const name = given || defaultRepositories(services, thread.place)[0];
  const ownForge = services.channels.get(thread.place.channel)?.forge;
  const isOwn = !name || name.toLowerCase() === thread.place.name.toLowerCase();
  if (ownForge && isOwn) return { forge: ownForge, place: thread.place };
  if (!name) throw new ToolError("This Thread is in no repository, so name one in `repo`.");

  for (const { forge } of services.channels.values()) {
    const described = await forge?.describe(name);
    if (!forge || !described) continue;
    const place = await joinPlace(services.store.db, described);
    if (await mayRead(services, session, audienceOf(place))) return { forge, place };
  }
  // Only a DM reads what its owner's accounts can.
  const offer = thread.place.owner && !context.isPrivate && (await offeredRights(services, context.origin));
  if (offer) throw new DeniedError(`${name} is private, or Heddle is not installed on it. ${offer}`);
  // One answer for both cases, so that it does not give away which private repositories exist.
  throw new DeniedError(
    `${name} cannot be read from this Thread. Either Heddle is not installed on it, or it is private: then ask in that repository, ask in a DM after saying "link" there to link an account that can read it, or have an admin join the two in a space.`,
  );
}

export async function openCommit(context: SessionContext, args: { repo?: string; ref?: string }) {
  const { forge, place } = await openPlace(context, args.repo);
  const repository = forge.repository(place);
  const sha = await repository.resolve(args.ref || (await ownHead(context, forge, place)));
  if (args.ref && !PLAIN_NAME.test(args.ref)) await noteCommit(context, place, sha);
  return { forge, place, repository, sha };
}

/** Of a branch or a tag. A sha, a pull request's ref or `owner:branch` may be a fork's. */
const PLAIN_NAME = /^(?![\da-f]+$|(?:refs\/)?pull\/|refs\/)[\w./-]+$/i;

/** The number of the Session's own pull request, if it has one in this repository. */
export const ownPull = ({ thread }: SessionContext, place: Place): number | null =>
  place.id === thread.placeId && isOnPull(thread) ? thread.number : null;

async function ownHead(context: SessionContext, forge: Forge, place: Place): Promise<string | undefined> {
  const own = ownPull(context, place);
  if (own) return scopeOf(context.journal)?.sha ?? (await openPull(context, forge, place, own)).head.sha;
}

/** The Thread of an issue or a pull request, or with no number that of the repository itself. */
export async function threadIn(context: SessionContext, { repo, number }: { repo?: string; number?: number }) {
  const { db } = context.services.store;
  const { forge, place } = await openPlace(context, repo);
  return number ? storedThread(db, (await forge.item(place, number)).thread) : ensureRepositoryThread(db, place);
}

/** The result of a call that stores a write as an Effect in this Thread, and has the Session await it. */
export function awaitedWrite(context: SessionContext, thread: Thread, content: EffectContent, verb = "sent") {
  const origin = { ...context.origin, thread };
  const options = { id: createId("effect"), awaited: true };
  const commit = (tx: Tx) =>
    content.kind === "message" ? say(tx, origin, content, options) : createEffect(tx, origin, content, options);
  return { text: `It is being ${verb}.`, awaits: { id: options.id }, commit };
}

/** Rows up to a limit. Callers fetch one more than that, to know whether to say that there are more. */
export function listing(rows: string[], limit: number, none: string): string {
  if (rows.length === 0) return none;
  return [
    ...rows.slice(0, limit),
    ...(rows.length > limit ? [`(Only the first ${limit} are shown. Narrow it down to see others.)`] : []),
  ].join("\n");
}

/** The gate asks several things of one call, and all its answers must come of the same look. */
export function oncePerCall<Args extends object, Plan>(plan: (args: Args, context: SessionContext) => Plan) {
  const plans = new WeakMap<Args, Plan>();
  return (args: Args, context: SessionContext): Plan => {
    const known = plans.get(args) ?? plan(args, context);
    plans.set(args, known);
    return known;
  };
}
