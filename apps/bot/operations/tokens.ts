import { z } from "zod";
import {
  actorOf,
  createToken,
  listTokens,
  newTokenSchema,
  revokeToken,
  type Token,
} from "../../../core/rights/tokens.ts";
import { byName } from "../../../workers/feature/input.ts";
import { action, query, type StoreCall } from "../../../workers/feature/operation.ts";

const tokenSchema = z.object({
  name: z.string(),
  scopes: z.array(z.string()),
  person: z.string().nullable(),
  actor: z.string().describe("Whom it acts as."),
  author: z.string(),
  createdAt: z.date(),
  lastUsedAt: z.date().nullable().describe("To the minute."),
  revokedAt: z.date().nullable(),
});

const show = <Row extends Token>(token: Row) => ({ ...token, actor: actorOf(token) });

export const tokens = {
  list: query(
    {
      api: { route: "GET /tokens", scope: "admin", summary: "List the tokens" },
      returns: z.object({ tokens: z.array(tokenSchema) }),
    },
    async ({ services }: StoreCall) => ({ tokens: (await listTokens(services.store.db)).map(show) }),
  ),
  create: action(
    {
      api: { route: "POST /tokens", scope: "admin", summary: "Make a token", status: 201 },
      input: newTokenSchema,
      returns: tokenSchema.extend({ token: z.string().describe("Shown this once.") }),
      isVerbatim: true,
    },
    async ({ services, caller }: StoreCall, wanted) => show(await createToken(services, wanted, caller.actor)),
  ),
  revoke: action(
    {
      api: { route: "DELETE /tokens/:name", scope: "admin", summary: "Revoke a token" },
      input: byName,
      returns: tokenSchema,
      says: ({ name }) => `${name} is revoked.`,
    },
    async ({ services, caller }: StoreCall, { name }) => show(await revokeToken(services.store, name, caller.actor)),
  ),
};
