import { sign } from "node:crypto";
import { LookUps } from "../../../../core/channels/look-ups.ts";
import { MINUTE_MS, SECOND_MS } from "../../../../core/time.ts";

/** GitHub takes no token that lasts over ten minutes, or was issued in its future. */
const LIFE_S = 600;
const BACKDATED_S = 30;

const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString("base64url");

/**
 * Octokit's `createJwt`, which signs the App's own token once a minute and not for each request.
 * `skewS` is how far GitHub's clock is ahead, where a refusal has shown that.
 */
export function createSigner(privateKey: string) {
  const signed = new LookUps<{ jwt: string; expiresAt: string }>(MINUTE_MS);
  return (iss: string | number, skewS = 0) =>
    signed.ensure(String(skewS), async () => {
      const iat = Math.floor(Date.now() / SECOND_MS) + skewS - BACKDATED_S;
      const exp = iat + LIFE_S;
      const text = `${encode({ alg: "RS256", typ: "JWT" })}.${encode({ iat, exp, iss })}`;
      const signature = sign("sha256", Buffer.from(text), privateKey).toString("base64url");
      return { jwt: `${text}.${signature}`, expiresAt: new Date(exp * SECOND_MS).toISOString() };
    });
}
