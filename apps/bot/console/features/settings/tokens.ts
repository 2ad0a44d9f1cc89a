import { z } from "zod";
import { actorOf, createToken, listTokens, newTokenSchema, revokeToken } from "../../../../../core/people/tokens.ts";
import { action, query } from "../../operation.ts";

export const tokens = {
  list: query({ needs: "admin" }, async ({ services, origin }) => ({
    origin,
    tokens: (await listTokens(services.store.db)).map((token) => ({ ...token, actor: actorOf(token) })),
  })),

  create: action({ needs: "admin", input: newTokenSchema }, async ({ services, visitor }, wanted) => {
    const { name, token } = await createToken(services.store, wanted, visitor.actor);
    return { name, token };
  }),

  revoke: action({ needs: "admin", input: z.object({ name: z.string() }) }, async ({ services, visitor }, { name }) => {
    await revokeToken(services.store, name, visitor.actor);
    return `${name} is revoked.`;
  }),
};
