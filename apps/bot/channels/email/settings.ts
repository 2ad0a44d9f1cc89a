import { isIP } from "node:net";
import { z } from "zod";
import { type Environment, parseSettings, SettingError } from "../../../../core/config/settings.ts";

/** `setting` is the name of its URL, for errors. A server that is not `isSecure` or `isLocal` must offer STARTTLS. */
export type Server = {
  setting: string;
  host: string;
  port: number;
  isSecure: boolean;
  isLocal: boolean;
  user: string;
  password?: string;
};

export type OAuth = {
  tokenUrl: string;
  clientId: string;
  clientSecret?: string;
  refreshToken: string;
  setting: string;
};

/** Heddle answers in its own, and only sorts and drafts in a shared one. */
export type Mailbox = { address: string; isShared: boolean; imap: Server; smtp: Server; oauth?: OAuth };

/** Its own mailbox is first, if it has one. */
export type Settings = { mailboxes: [Mailbox, ...Mailbox[]]; dnsServer?: string };

/** In lower case. Nothing that could end an address in a header or a command, and no wildcard of a policy. */
export const ADDRESS = /^[\p{L}\p{N}!#$%&'+/=?^_`{|}~.-]{1,64}@[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){1,8}$/u;

const PORTS: Record<string, number> = { imap: 143, imaps: 993, smtp: 587, smtps: 465 };
/** `new URL` refuses or misreads a password as people paste it, with a `#`, `/` or `?` in it. */
const SERVER = /^(\w+):\/\/(?:([^:]*)(?::(.*))?@)?([\w.-]+|\[[\da-f:]+\])(?::(\d{1,5}))?\/?$/is;

const text = (description: string) => z.string().optional().describe(description);

const address = (description: string) =>
  z
    .string()
    .toLowerCase()
    .regex(ADDRESS, "must be one address, such as heddle@acme.example")
    .optional()
    .describe(description);

export const settingsSchema = z.object({
  EMAIL_ADDRESS: address("Heddle's own address, to which teammates write."),
  EMAIL_IMAP_URL: text("Its IMAP server, as `imaps://user:password@host`. With no user, the address is used."),
  EMAIL_SMTP_URL: text("Its SMTP server, as `smtps://user:password@host`, or `smtp://` for STARTTLS on port 587."),
  EMAIL_SHARED_ADDRESS: address("A shared inbox, such as support@, whose mail Heddle sorts and does not answer."),
  EMAIL_SHARED_IMAP_URL: text("The shared inbox's IMAP server."),
  EMAIL_SHARED_SMTP_URL: text("The shared inbox's SMTP server, for replies that were approved."),
  EMAIL_OAUTH_TOKEN_URL: z
    .url({ protocol: /^https?$/, error: "must be a URL such as https://oauth2.googleapis.com/token" })
    .refine(
      (url) => url.startsWith("https:") || isLoopback(URL.canParse(url) ? new URL(url).hostname : ""),
      "must begin with https://",
    )
    .optional()
    .describe("Where OAuth tokens are renewed. OAuth is used for each server whose URL has no password."),
  EMAIL_OAUTH_CLIENT_ID: text("The OAuth client's id."),
  EMAIL_OAUTH_CLIENT_SECRET: text("The OAuth client's secret, if it has one."),
  EMAIL_OAUTH_REFRESH_TOKEN: text(
    "The mailbox's refresh token. Its scope is `https://mail.google.com/`, or Microsoft's `IMAP.AccessAsUser.All`, `SMTP.Send` and `offline_access`.",
  ),
  EMAIL_SHARED_REFRESH_TOKEN: text("The shared inbox's refresh token, if it is another."),
  EMAIL_DNS_SERVER: z
    .string()
    .refine(
      (given) => isIP(given) || isIP(given.replace(/^\[|\]?:\d{1,5}$/g, "")),
      "must be an IP address, such as 10.0.0.2",
    )
    .optional()
    .describe("The DNS server that is asked for DKIM keys and DMARC records, if not the machine's."),
});

type Given = z.infer<typeof settingsSchema>;

const isLoopback = (host = "") => /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/i.test(host);

/** A `%` that begins no escape is itself. */
function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function serverOf(setting: string, protocol: string, url: string | undefined, address: string): Server {
  const [, given = "", user, password, host = "", port] = SERVER.exec(url ?? "") ?? [];
  const scheme = given.toLowerCase();
  const [isSecure, isLocal] = [scheme === `${protocol}s`, isLoopback(host)];
  if ((!isSecure && scheme !== protocol) || Number(port) > 65_535)
    throw new SettingError(`${setting} ${url ? "must be" : "is missing: set it to"} ${protocol}s://user:password@host`);
  if (scheme === "imap" && !isLocal)
    throw new SettingError(`${setting} must begin with imaps://, as only a loopback host is taken with no TLS`);
  return {
    setting,
    host: host.replace(/^\[|\]$/g, ""),
    port: Number(port ?? PORTS[scheme]),
    isSecure,
    isLocal,
    user: user ? decoded(user) : address,
    password: password ? decoded(password) : undefined,
  };
}

function oauthOf(given: Given, isShared: boolean, { setting: url }: Server): OAuth {
  const setting =
    isShared && given.EMAIL_SHARED_REFRESH_TOKEN ? "EMAIL_SHARED_REFRESH_TOKEN" : "EMAIL_OAUTH_REFRESH_TOKEN";
  const { EMAIL_OAUTH_TOKEN_URL: tokenUrl, EMAIL_OAUTH_CLIENT_ID: clientId, [setting]: refreshToken } = given;
  if (tokenUrl && clientId && refreshToken)
    return { tokenUrl, clientId, clientSecret: given.EMAIL_OAUTH_CLIENT_SECRET, refreshToken, setting };
  const missing = (["EMAIL_OAUTH_TOKEN_URL", "EMAIL_OAUTH_CLIENT_ID", setting] as const).filter((name) => !given[name]);
  throw new SettingError(`${url} has no password: write user:password@host, or for OAuth set ${missing.join(", ")}`);
}

function mailboxOf(given: Given, prefix: "EMAIL" | "EMAIL_SHARED"): Mailbox[] {
  const [address, imapUrl, smtpUrl] = (["ADDRESS", "IMAP_URL", "SMTP_URL"] as const).map(
    (name) => given[`${prefix}_${name}`],
  );
  if (!address && !imapUrl && !smtpUrl) return [];
  if (!address) throw new SettingError(`${prefix}_ADDRESS is missing: set it to the mailbox's address`);
  const isShared = prefix === "EMAIL_SHARED";
  const imap = serverOf(`${prefix}_IMAP_URL`, "imap", imapUrl, address);
  const smtp = serverOf(`${prefix}_SMTP_URL`, "smtp", smtpUrl, address);
  const open = [imap, smtp].find(({ password }) => !password);
  return [{ address, isShared, imap, smtp, oauth: open && oauthOf(given, isShared, open) }];
}

export function readSettings(env: Environment): Settings | undefined {
  const given = parseSettings(settingsSchema, env);
  const [first, ...rest] = [...mailboxOf(given, "EMAIL"), ...mailboxOf(given, "EMAIL_SHARED")];
  if (first && first.address === rest[0]?.address)
    throw new SettingError("EMAIL_SHARED_ADDRESS must be another mailbox than EMAIL_ADDRESS");
  return first && { mailboxes: [first, ...rest], dnsServer: given.EMAIL_DNS_SERVER };
}
