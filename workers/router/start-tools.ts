import { LRUCache } from "lru-cache";
import { z } from "zod";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import { hasRoomForStranger } from "../../core/sessions/start.ts";
import { DeniedError, ToolError } from "../agent/tool.ts";
import { startRole, usableRoles, whyNotRole } from "../feature/kind.ts";
import { END, type RouterContext, routerTool } from "../feature/router-tool.ts";

const startArgs = z.object({ role: z.string(), brief: z.string().min(1).describe("What to do, and what to report.") });

const roleNames = ({ services, thread }: RouterContext) => usableRoles(services, thread).map(({ name }) => name);

/** Kept, since what a model is shown of a schema is worked out once for each. */
const argsByRoles = new LRUCache<string, typeof startArgs>({
  max: 50,
  memoMethod: (names) => startArgs.extend({ role: z.string().meta({ enum: JSON.parse(names) }) }),
});

export const startSessionTool = routerTool({
  name: "start_session",
  description: "Hands the request to a new Session, which sees this Thread and reports here. Ends your turn.",
  args: startArgs,
  // The list only guides the model, so that a wrong Role gets an answer that says why.
  argsIn: (context) => argsByRoles.memo(JSON.stringify(roleNames(context))),
  async run({ role: name, brief }, context) {
    const { services, thread, items, authority } = context;
    const { live } = services;
    const role = live.roles.get(name);
    if (!role) throw new ToolError(`There is no Role "${name}". There are: ${roleNames(context).join(", ")}.`);
    const refusal = whyNotRole(services, role, thread, authority.trust);
    if (refusal) throw new DeniedError(refusal);
    const eventIds = items.map(({ eventId }) => eventId);
    const mayOwn = hasTrustedRequester(authority) && thread.kind !== "chat";
    const work = { ...authority, comesOf: context.journal.id, role, brief, thread, eventIds, mayOwn };
    return {
      text: "Started.",
      next: END,
      async commit(tx) {
        const hasRoom = authority.trust !== "stranger" || (await hasRoomForStranger(tx, live.policy, thread.placeId));
        if (hasRoom) await startRole(tx, services, work);
      },
    };
  },
});
