import type { Origin } from "../../core/effects/effects.ts";
import type { Journal } from "../../core/journals/journal.ts";
import type { Place } from "../../core/places/places.ts";
import type { Services } from "../../core/services.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/threads.ts";
import type { Radius } from "../../policies/grants.ts";
import type { Role } from "../../policies/role.ts";
import type { Tool } from "../agent/tool.ts";

export type SessionContext = {
  services: Services;
  session: Session;
  thread: Thread;
  role: Role;
  journal: Journal;
  origin: Origin;
  signal: AbortSignal;
  /** It must show nothing outside, so it may ask for no Approval. */
  isPrivate?: boolean;
};

export type SessionTool<Args = unknown> = Tool<SessionContext, Args> & {
  /** Default: `read`. */
  radius?: Radius;
  /** Where some of its calls only reply, and others write. */
  radiusOf?(args: NoInfer<Args>, context: SessionContext): Promise<Radius>;
  /** Nobody reads what it changes, so it does not matter who can read the Place where it acts. */
  staysInSandbox?: boolean;
  /** No grant spares it an Approval. */
  alwaysAsks?: boolean;
  /** It speaks to, or waits for, a trusted person who asked. */
  needsAsker?: boolean;
  /** It is offered only where this holds. */
  isUsable?(context: SessionContext): boolean;
  /** It is offered exactly where this holds, whatever the Role lists. */
  isLent?(context: SessionContext): Promise<boolean> | boolean;
  /** Where it acts. Default: the repository that `repo` names, or else the Session's own Place. */
  target?(args: NoInfer<Args>, context: SessionContext): Promise<Place>;
  /** Where it speaks to a person: whether they may not read what this Audience may. Default: by its `target`. */
  isWider?(args: NoInfer<Args>, context: SessionContext): Promise<boolean>;
  /** The exact action, for an Approval. Default: its name and arguments. */
  show?(args: NoInfer<Args>, place: Place, context: SessionContext): string | Promise<string>;
  /** The id of what `show` names in words, so that an Approval holds for no other of that name. */
  meant?(args: NoInfer<Args>, context: SessionContext): Promise<string>;
  /** Throws a `ToolError` where a person is to approve it, and `show` would hide some of it from them. */
  requireShown?(context: SessionContext): Promise<void>;
  /** What its call is when the work is exposed. Default: `words`, unless it only reads. */
  whenExposed?(args: NoInfer<Args>, place: Place, context: SessionContext): Promise<Act> | Act;
  /** What it writes holds in every Audience, so it takes an admin's Approval, which no grant removes. */
  isGlobal?: boolean;
};

/**
 * `free`: it stays in the Session's own Thread or sandbox. `words`: it is of the model's making, and a person approves it.
 * A `choice` is from a closed list, and goes ahead if it was asked for. It is put in code's words and none of a model's.
 */
export type Act = "free" | "words" | { choice: string; isOwnThread?: boolean };

export const free = (): Act => "free";

export const tool = <Args>(definition: SessionTool<Args>): SessionTool => definition;
