import { z } from "zod";
import { createToken, listTokens, newTokenSchema, revokeToken } from "../../../core/people/tokens.ts";
import { route } from "./route.ts";

const tokenSchema = z.object({
  name: z.string(),
  scopes: z.array(z.string()),
  person: z.string().nullable(),
  author: z.string(),
  createdAt: z.date(),
  lastUsedAt: z.date().nullable().describe("To the minute."),
  revokedAt: z.date().nullable(),
});

export const tokenRoutes = [
  route(
    "GET /tokens",
    { scope: "admin", summary: "List the tokens", returns: z.object({ tokens: z.array(tokenSchema) }) },
    async ({ services }) => ({ tokens: await listTokens(services.store.db) }),
  ),
  route(
    "POST /tokens",
    {
      scope: "admin",
      summary: "Make a token",
      body: newTokenSchema,
      status: 201,
      isVerbatim: true,
      returns: tokenSchema.extend({ token: z.string().describe("Shown this once.") }),
    },
    ({ services, caller, body }) => createToken(services, body, caller.actor),
  ),
  route(
    "DELETE /tokens/:name",
    { scope: "admin", summary: "Revoke a token", params: z.object({ name: z.string() }), returns: tokenSchema },
    ({ services, caller, params }) => revokeToken(services.store, params.name, caller.actor),
  ),
];
