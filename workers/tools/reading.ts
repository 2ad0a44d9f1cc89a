import { OutsideError } from "../../core/errors/outside-error.ts";
import { isOutside, outside } from "../../core/events/exposure.ts";
import { exposureOfTitles, exposureOfWriters, type Writer } from "../../core/events/writers.ts";
import type { Forge, Pull } from "../../core/forge/forge.ts";
import type { Journal } from "../../core/journals/journal.ts";
import { pin, pinned } from "../../core/journals/pins.ts";
import type { Step } from "../../core/journals/step.ts";
import { noteRead } from "../../core/links/read.ts";
import type { Place } from "../../core/places/places.ts";
import { branchesOf } from "../../core/services.ts";
import { firstAnswer } from "../feature/feature.ts";
import type { SessionContext } from "../feature/session-tool.ts";

// Whatever a Session reads in a repository is noted for its exposure, and for the links that it may give.

/** An issue or a pull request has a `thread`. */
type Written = { writer: Writer; thread?: { key: string } };

export async function noteWriters({ services, journal }: SessionContext, written: Written[]): Promise<void> {
  const { db } = services.store;
  const writers = written.map(({ writer }) => writer);
  const titled = written.flatMap(({ thread }) => thread?.key ?? []);
  journal.expose(await exposureOfWriters(db, writers), await exposureOfTitles(db, titled));
}

/** For words that no model wrote, nor could have had echoed. */
export const noteAddresses = ({ journal }: SessionContext, text: string): void => journal.add(...noteRead(text));

/** Whether Heddle opened this issue or pull request, or has pushed to it. Its words are then partly a model's. */
export async function isOwnWork({ services }: SessionContext, placeId: string, number: number | null) {
  if (number === null) return false;
  const { db } = services.store;
  const thread = await db.thread.findFirst({ where: { placeId, number, parentId: null } });
  if (!thread) return false;
  const own = await db.event.count({
    where: { threadId: thread.id, actorKind: "self", kind: { in: ["opened", "revision"] } },
  });
  return own > 0 || Boolean(await firstAnswer(services, ({ hasPushedTo }) => hasPushedTo?.(db, thread.id)));
}

/** Code on a repository's own branches exposes nobody. Any other commit is, or may be, a fork's. */
export async function noteCommit({ services, session, journal }: SessionContext, place: Place, sha: string) {
  if (session.exposure.some(isOutside)) return;
  const isOwn = await branchesOf(services, place)
    .contain(sha)
    .catch((error: unknown) => {
      if (!(error instanceof OutsideError)) throw error;
    });
  if (!isOwn) journal.expose(outside(isOwn === false ? "fork" : "unknown"));
}

/** A pull request, whose code is about to be read. */
export async function openPull({ journal }: SessionContext, forge: Forge, place: Place, number: number): Promise<Pull> {
  const pull = await forge.pull(place, number);
  if (pull.head.isFork) journal.expose(outside("fork"));
  return pull;
}

/** The commit that a Session reads. It is fixed at the start, so that a later push moves no line. */
export type Scope = {
  sha: string;
  /** In a review, the commit that the change is made to. Its tools know it as `base`. */
  base?: string;
};

export const pinScope = ({ sha, base }: Scope): Step => pin("review", { sha, base });

export const scopeOf = ({ steps }: Pick<Journal, "steps">) => pinned<Scope>(steps, "review");
