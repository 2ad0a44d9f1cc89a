import { z } from "zod";
import { addressesIn } from "../../../core/links/addresses.ts";
import { underLinkRule } from "../../../core/links/rule.ts";
import { inPlaces } from "../../../workers/feature/caller.ts";
import { query } from "../../../workers/feature/operation.ts";

export const addresses = {
  /** Those of a text that may be links. `of` is the id of the Thread, Session or Turn in which it was written. */
  live: query(
    { needs: "viewer", input: z.object({ text: z.string().default(""), of: z.string().default("") }) },
    async ({ services, caller, origin }, { text, of: id }) => {
      const hrefs = addressesIn(text);
      if (hrefs.length === 0) return [];
      const { db } = services.store;
      const turn = await db.turn.findUnique({ where: { id } });
      const thread = await db.thread.findFirst({
        where: { AND: [inPlaces(caller), { OR: [{ id: turn?.threadId ?? id }, { sessions: { some: { id } } }] }] },
        include: { place: true },
      });
      const setting = { place: thread?.place, threadIds: () => (thread ? [thread.id] : []) };
      return underLinkRule({ ...services, publicUrl: services.publicUrl ?? origin }, setting, (isAllowed) =>
        hrefs.filter((href) => isAllowed(new URL(href))),
      );
    },
  ),
};
