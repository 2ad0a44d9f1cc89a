import { type Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import type { Services } from "../../core/services.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { type InThread, startSession, type Work } from "../../core/sessions/start.ts";
import type { Thread } from "../../core/threads/threads.ts";
import type { Role } from "../../policies/role.ts";
import type { Trust } from "../../policies/trust.ts";
import type { Ending } from "../agent/loop.ts";
import type { Tool } from "../agent/tool.ts";
import { lookUp } from "./feature.ts";
import type { SessionContext } from "./session-tool.ts";

/** An answer with `publish` goes out in its own way, and its text is for those who hear of it elsewhere. */
export type Report = Ending & { publish?(tx: Tx): Promise<unknown> };

export type Final = Exclude<Report, { do: "wait" }>;

/** The stages of some work, in the words of its task. */
export type Checklist = { done: string[]; now: string; next: string[] };

/** How a kind of Session differs from plain `work`, in which a model reads its Thread, calls tools and reports there. */
export type Kind = {
  /** The Roles that run as this kind, whoever starts them. */
  takes?: (role: Role) => boolean;
  /** Its brief where the rule that starts it has no guidance. */
  brief?: string;
  /** Takes the place of `startSession` for work that is asked for in a Thread. */
  start?: (tx: Tx, work: Work & InThread) => Promise<unknown>;

  /** Journals what its model is told. It is called each time that the Session wakes. */
  open?: (context: SessionContext) => Promise<void>;
  /** Does the work by code, and calls no model. */
  conduct?: (context: SessionContext) => Promise<Report>;
  /** It has these whatever its Role and the policy say. */
  tools?: Tool<SessionContext>[];
  /** A task that is too long for the model's window fails, and is not cut. */
  needsWholeTask?: boolean;
  /** What its status says while it works, in place of the usual. Its model then writes no checklist. */
  status?: string;
  /** Its checklist, where code knows that. */
  checklist?: (db: Db, session: Session) => Promise<Checklist | undefined>;
  /** Its work has been put by, for this reason. */
  held?: (tx: Tx, context: SessionContext, reason: string) => Promise<unknown>;
  /** Where its Approvals are asked for, in place of its own Thread and the DMs of those who decide. */
  askIn?: (context: SessionContext) => Promise<Thread[]>;
  /** Someone takes it over. Gives the id of the Session that keeps its work from now on. */
  leaveWork?: (tx: Tx, services: Services, session: Session) => Promise<string | undefined>;

  /** Sees how it ends before that is stored, and may change it. */
  end?: (context: SessionContext, report: Final) => Final;
  /** Commits with its report. */
  ended?: (tx: Tx, context: SessionContext, report: Final) => Promise<unknown>;
  /** What other Threads are told that it was, such as "review". They are told that much even if they may not read it. */
  noun?: string;
  /** Once it has ended nothing reopens it, and a reply to its message is not for it. */
  isFinal?: boolean;
};

type Features = Pick<Services, "features">;

export const kindOf = (services: Features, { kind }: Pick<Session, "kind">): Kind =>
  lookUp(services, "kinds", kind) ?? {};

/** The kind that a Role runs as. */
export function kindFor({ features }: Features, role: Role): Pick<Session, "kind"> {
  const [kind = "work"] =
    features.flatMap(({ kinds = {} }) => Object.entries(kinds)).find(([, { takes }]) => takes?.(role)) ?? [];
  return { kind };
}

/** Starts a Role in a Thread, in the way of its kind. */
export function startRole(tx: Tx, services: Features, work: Omit<Work, "kind"> & InThread): Promise<unknown> {
  const named = kindFor(services, work.role);
  return (kindOf(services, named).start ?? startSession)(tx, { ...work, ...named });
}

export const whyNotRole = ({ features }: Features, role: Role, thread: Thread, trust?: Trust): string | undefined =>
  features.map(({ refuseRole }) => refuseRole?.(role, thread, trust)).find(Boolean);

/** The Roles that can be asked for in a Thread. */
export const usableRoles = (services: Services, thread: Thread): Role[] =>
  [...services.live.roles.values()].filter((role) => !whyNotRole(services, role, thread));
