import type { z } from "zod";
import type { Origin } from "../../core/effects/effects.ts";
import type { InboxItem } from "../../core/events/inbox.ts";
import type { Journal } from "../../core/journals/journal.ts";
import type { Person } from "../../core/people/accounts.ts";
import type { Authority } from "../../core/people/authority.ts";
import type { Services } from "../../core/services.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/threads.ts";
import type { Tool } from "../agent/tool.ts";

/** `isVeiled`: the requester may steer it from here, though this Audience may know nothing of it. */
export type Listed = Session & { thread: Thread; isVeiled: boolean };

export type TurnContext = {
  services: Services;
  thread: Thread;
  items: InboxItem[];
  journal: Journal;
  signal: AbortSignal;
  origin: Origin;
  authority: Authority;
  /** Absent when nobody asked. */
  person?: Person;
};

export type RouterContext = TurnContext & { sessions: Listed[] };

/** Every tool costs every quick answer, so one with `isUsable` is offered only where that holds. */
export type RouterTool<Args = unknown> = Tool<RouterContext, Args> & {
  isUsable?(context: RouterContext): Promise<boolean> | boolean;
  argsIn?(context: RouterContext): z.ZodType<Args>;
};

export const routerTool = <Args>(definition: RouterTool<Args>): RouterTool => definition;

export const END = { do: "end" } as const;
