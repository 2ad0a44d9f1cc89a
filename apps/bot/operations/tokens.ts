import { z } from "zod";
import { actorOf, createToken, listTokens, newTokenSchema, revokeToken } from "../../../core/people/tokens.ts";
import { action, query } from "../../../workers/feature/operation.ts";

export const tokens = {
  list: query({ needs: "admin" }, async ({ services, origin }) => ({
    origin,
    tokens: (await listTokens(services.store.db)).map((token) => ({ ...token, actor: actorOf(token) })),
  })),

  create: action({ needs: "admin", isVerbatim: true, input: newTokenSchema }, async ({ services, caller }, wanted) => {
    const { name, token } = await createToken(services, wanted, caller.actor);
    return { name, token };
  }),

  revoke: action({ needs: "admin", input: z.object({ name: z.string() }) }, async ({ services, caller }, { name }) => {
    await revokeToken(services.store, name, caller.actor);
    return `${name} is revoked.`;
  }),
};
