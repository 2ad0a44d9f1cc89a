import { z } from "zod";
import { query } from "../../workers/feature/operation.ts";
import { pageArgs, pageOf } from "../../workers/operations/paging.ts";
import { listBulletins } from "./bulletins.ts";

export const bulletinOperations = {
  list: query(
    { needs: "operator", input: z.object({ before: z.string().optional() }) },
    async ({ services }, { before }) => {
      const page = { limit: 14, before };
      const { items, next } = pageOf(await listBulletins(services.store.db, pageArgs(page)), page);
      return { bulletins: items.map((each) => ({ ...each, text: services.redact(each.text) })), next };
    },
  ),
};
