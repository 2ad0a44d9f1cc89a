import { z } from "zod";
import { audienceOf, reachOf } from "../../core/audience/audience.ts";
import { exposureOfAll } from "../../core/events/exposure.ts";
import { askedOf } from "../../core/events/inbox.ts";
import { idsOf } from "../../core/ids.ts";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import { paragraphs } from "../../core/text.ts";
import { DeniedError, type Tool } from "../../workers/agent/tool.ts";
import type { RouterContext, RouterTool } from "../../workers/feature/router-tool.ts";
import type { SessionContext, SessionTool } from "../../workers/feature/session-tool.ts";
import { mayChoose } from "../../workers/router/exposed.ts";
import { openTasks } from "../tasks/index.ts";
import { hasMemories, memoryCard, taskCard } from "./cards.ts";
import { listMemories, searchMemories } from "./memory.ts";
import {
  type Asking,
  choiceToRemember,
  forget,
  remember,
  rememberArgs,
  showForgetting,
  showRemembering,
} from "./remember.ts";
import { roleTools } from "./role-tools.ts";

const MAX_LISTED = 30;

type MemoryTool<Args = unknown> = Omit<Tool<Asking, Args>, "mustWait"> & {
  radius: "read" | "reply";
  needsMemories?: boolean;
  show?(this: void, args: NoInfer<Args>, asking: Asking): Promise<string>;
  /** How the call is put to the judge, where exposed work may make it with no Approval. */
  choice?(this: void, args: NoInfer<Args>, asking: Asking): Promise<string | undefined>;
};

const NOT_ASKED =
  "You have read a stranger's words, so you can only remember the asker's own, copied exactly, when they ask for that. To remember anything else, or to forget, call start_session with the Role assistant, which can get their Approval.";

const tool = <Args>(definition: MemoryTool<Args>): MemoryTool => definition;

const TOOLS = [
  tool({
    name: "remember",
    radius: "reply",
    description: "Keeps a fact for later, when asked to or corrected.",
    args: rememberArgs,
    show: showRemembering,
    choice: choiceToRemember,
    run: remember,
  }),

  tool({
    name: "forget",
    isRare: true,
    radius: "reply",
    needsMemories: true,
    description: "Erases a Memory, when asked to.",
    args: z.object({ id: z.string() }),
    show: showForgetting,
    run: forget,
  }),

  tool({
    name: "list_memories",
    isRare: true,
    radius: "read",
    needsMemories: true,
    description: "What you know about something; or else all Memories and to-dos.",
    args: z.object({ about: z.string().optional() }),
    async run({ about: query }, { services, audience, journal }) {
      const { db } = services.store;
      const reach = await reachOf(services, audience);
      const limit = MAX_LISTED + 1;
      const found = await (query
        ? searchMemories(services, { query, reach, limit })
        : listMemories(db, reach, { limit }));
      const tasks = query ? [] : await openTasks(db, reach, [audience.placeId], MAX_LISTED);
      journal.expose(exposureOfAll([...found, ...tasks]));
      const cards = found
        .slice(0, MAX_LISTED)
        .map((memory) => [memoryCard(memory), memory.url].filter(Boolean).join(" "));
      return paragraphs(
        cards.join("\n") || "No Memory fits.",
        found.length > MAX_LISTED && "(There are more. Narrow it down with `about`.)",
        tasks.length > 0 && `To-dos here:\n${tasks.map(taskCard).join("\n")}`,
      );
    },
  }),
];

function ofTurn({ services, origin, journal, thread, items, authority }: RouterContext): Asking {
  const { trust, requester } = authority;
  const eventIds = items.map(({ eventId }) => eventId);
  const actors = requester ? [requester] : [];
  return { services, origin, journal, audience: audienceOf(thread.place, trust), eventIds, actors };
}

async function ofSession({ services, origin, journal, session }: SessionContext): Promise<Asking> {
  const eventIds = idsOf(await askedOf(services.store.db, session.id));
  const actors = [...(session.requester ? [session.requester] : []), ...session.steerers];
  return { services, origin, journal, audience: session, eventIds, actors };
}

export const routerMemoryTools: RouterTool[] = TOOLS.map(
  (each): RouterTool => ({
    ...each,
    isUsable: (context) => hasTrustedRequester(context.authority) && (!each.needsMemories || hasMemories(context)),
    async run(args, context) {
      const asking = ofTurn(context);
      if (each.radius !== "read" && !(await mayChoose(context, async () => each.choice?.(args, asking))))
        throw new DeniedError(NOT_ASKED);
      return each.run(args, asking);
    },
  }),
);

export const memoryTools: SessionTool[] = [
  ...TOOLS.map(
    ({ show, choice, ...each }): SessionTool => ({
      ...each,
      show: show && (async (args, _, context) => show(args, await ofSession(context))),
      async whenExposed(args, _, context) {
        const chosen = await choice?.(args, await ofSession(context));
        return chosen ? { choice: chosen } : "words";
      },
      needsAsker: each.radius !== "read",
      run: async (args, context) => each.run(args, await ofSession(context)),
    }),
  ),
  ...roleTools,
];
