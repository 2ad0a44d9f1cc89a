import { createHmac } from "node:crypto";
import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { hashOf } from "../../../../core/hash.ts";
import { seal, unseal } from "../../../../core/secrets/seal.ts";
import { oneLine } from "../../../../core/text.ts";
import { MINUTE_MS, SECOND_MS } from "../../../../core/time.ts";
import type { Mailbox, OAuth } from "./settings.ts";

type Keeper = Pick<ChannelHost, "load" | "save">;

/** A mailbox, with the way to a current access token where it uses OAuth. */
export type Account = Mailbox & { token?: () => Promise<string> };

const granted = z.object({
  access_token: z.string(),
  expires_in: z.coerce.number().default(600),
  refresh_token: z.string().optional(),
});
const refused = z.object({ error: z.string() }).catch({ error: "no token" });
const kept = z.object({ sealed: z.base64() });

export function accountOf(mailbox: Mailbox, keeper?: Keeper): Account {
  const { oauth } = mailbox;
  if (!oauth) return mailbox;
  let held = Promise.resolve({ token: "", until: 0 });
  return {
    ...mailbox,
    async token() {
      // One after another, since each renewal may end the refresh token that it used.
      const again = () => renew(oauth, keeper);
      held = held.then((last) => (last.until > Date.now() ? last : again()), again);
      return (await held).token;
    },
  };
}

/** Microsoft's refresh tokens last 90 days and come with their successors. The latest is kept, sealed by the first. */
async function renew(oauth: OAuth, keeper?: Keeper) {
  const name = `refresh:${hashOf(oauth.refreshToken).slice(0, 16)}`;
  const secret = (purpose: string) => createHmac("sha256", oauth.refreshToken).update(purpose).digest();
  const saved = kept.safeParse(await keeper?.load(name)).data;
  const latest = saved && unseal(secret, { name, sealed: Buffer.from(saved.sealed, "base64") }).token;
  const {
    access_token: token,
    expires_in: seconds,
    refresh_token: next,
  } = await ask(oauth, latest ?? oauth.refreshToken);
  if (next) await keeper?.save(name, { sealed: seal(secret, name, { token: next }).toString("base64") });
  return { token, until: Date.now() + seconds * SECOND_MS - MINUTE_MS };
}

async function ask({ tokenUrl, clientId, clientSecret, setting }: OAuth, refreshToken: string) {
  const { host } = new URL(tokenUrl);
  const form = { grant_type: "refresh_token", refresh_token: refreshToken, client_id: clientId };
  const response = await fetch(tokenUrl, {
    method: "POST",
    body: new URLSearchParams({ ...form, ...(clientSecret && { client_secret: clientSecret }) }),
    redirect: "manual",
    signal: AbortSignal.timeout(8 * SECOND_MS),
  }).catch(() => undefined);
  if (!response || response.status >= 500 || response.status === 429)
    throw new OutsideError("unreachable", `${host} did not answer for an OAuth token`);
  const body: unknown = await response.json().catch(() => undefined);
  const grant = granted.safeParse(body).data;
  if (grant) return grant;
  const reason = oneLine(refused.parse(body).error, 60);
  const fix = /client/.test(reason)
    ? "Check EMAIL_OAUTH_CLIENT_ID and EMAIL_OAUTH_CLIENT_SECRET"
    : `${setting} is wrong, revoked or too old. Get a new one`;
  throw new OutsideError("authentication", `${host} refused to renew the OAuth token (${reason}). ${fix}`);
}
