/**
 * A real Dovecot and a real Exim on loopback, with a DNS server and an OAuth server of the tests' own.
 *
 *   const mail = await startMail();                    // `mail.env` turns the Channel on, `mail.sharedEnv` the shared inbox
 *   const asked = await mail.write({ text: "Why?" });  // from Ada to Heddle, with a DKIM signature
 *   await mail.write({ text: "And then?", after: asked });
 *   const [answer] = await mail.inbox(ADA);            // parsed
 */
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { text as readText } from "node:stream/consumers";
import MailComposer from "nodemailer11/lib/mail-composer";
import PostalMime from "postal-mime";
import { onTestFinished, vi } from "vitest";
import { listen } from "../listen.ts";
import { needs } from "../programs.ts";
import { signed, startDns } from "./dns.ts";
import { ACCESS_TOKEN, PASSWORD, startServers } from "./servers.ts";

export const HEDDLE = "heddle@acme.example";
export const SUPPORT = "support@acme.example";
export const ADA = "ada@acme.example";
export const GRACE = "grace@acme.example";
export const OUTSIDER = "pat@client.example";

const until = (check) => vi.waitUntil(check, { timeout: 40_000, interval: 15 });

/** Each refresh token works once and is answered with the next, which is stricter than any real service. */
async function startOAuth() {
  const oauth = { refreshToken: "the-first-refresh-token" };
  const { url, close } = await listen(async (request, response) => {
    const reply = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (request.method === "GET")
      return request.url.endsWith(ACCESS_TOKEN)
        ? reply(200, { email: HEDDLE })
        : reply(401, { error: "invalid_token" });
    const form = new URLSearchParams(await readText(request));
    if (form.get("refresh_token") !== oauth.refreshToken) return reply(400, { error: "invalid_grant" });
    oauth.refreshToken = randomUUID();
    reply(200, { access_token: ACCESS_TOKEN, expires_in: 3600, refresh_token: oauth.refreshToken });
  });
  return Object.assign(oauth, { url, close });
}

export async function startMail() {
  needs("mail servers");
  const mail = await openMail();
  onTestFinished(() => mail.stop());
  return mail;
}

/** The same, for whoever stops it themselves. */
export async function openMail() {
  const [dns, oauth] = await Promise.all([startDns(["acme.example", "client.example"]), startOAuth()]);
  const servers = await startServers([HEDDLE, SUPPORT], `${oauth.url}/info?token=`);
  const { maildirOf, imapPort, smtpPort } = servers;
  for (const address of [ADA, GRACE, OUTSIDER, "elsewhere"]) maildirOf(address);

  const settings = (prefix, address) => ({
    [`${prefix}_ADDRESS`]: address,
    [`${prefix}_IMAP_URL`]: `imap://${address}:${PASSWORD}@127.0.0.1:${imapPort}`,
    [`${prefix}_SMTP_URL`]: `smtp://${address}:${PASSWORD}@127.0.0.1:${smtpPort}`,
  });

  // Dovecot moves a mail from the first folder to the second, so none is missed in this order.
  const filesOf = (address) =>
    ["new", "cur"]
      .map((name) => join(maildirOf(address), name))
      .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));

  let count = 0;
  /** Puts a mail in an inbox, as its server does once it has arrived. */
  function deliver(source, { into = HEDDLE, at = new Date() } = {}) {
    const name = `${Math.floor(Date.now() / 1000)}.M${String(++count).padStart(6, "0")}.test`;
    const path = join(maildirOf(into), "tmp", name);
    writeFileSync(path, source, { mode: 0o644 });
    utimesSync(path, at, at);
    renameSync(path, join(maildirOf(into), "new", name));
  }

  /** `after` is the mail that it answers, and `signer` the domain that signs it, or null. The rest is nodemailer's. */
  async function write({
    from = ADA,
    to = HEDDLE,
    after,
    signer = from.match(/@([\w.]+)/)[1],
    signing,
    into,
    at,
    alter,
    ...rest
  }) {
    const messageId = `<${randomUUID()}@client.example>`;
    const references = after && `${after.references ?? ""} ${after.messageId}`.trim();
    const subject = after ? `Re: ${after.subject.replace(/^Re: /, "")}` : "A question";
    const fields = { from, to, subject, messageId, references, inReplyTo: after?.messageId, date: at, ...rest };
    const plain = await new MailComposer({ ...fields, newline: "windows" }).compile().build();
    const whole = signer ? await signed(plain, signer, signing) : plain;
    const source = alter ? alter(whole.toString()) : whole;
    deliver(source, { into, at });
    return { ...fields, source };
  }

  const stored = (address) => filesOf(address).map((path) => ({ path, flags: basename(path).split(":2,")[1] ?? "" }));

  const queue = join(servers.folder, "spool/input");
  const queued = () => (existsSync(queue) ? readdirSync(queue).length : 0);
  /** Resolves once Exim has delivered all that it took. */
  const handedOver = () => until(() => queued() === 0);

  return {
    ...servers,
    dns,
    oauth,
    env: { ...settings("EMAIL", HEDDLE), EMAIL_DNS_SERVER: dns.address },
    sharedEnv: { ...settings("EMAIL_SHARED", SUPPORT), EMAIL_DNS_SERVER: dns.address },
    write,
    deliver,
    /** Each mail of an inbox, with its Maildir flags: S is read, F flagged, and a small letter a keyword. */
    stored,
    /** What someone has been sent, oldest first. */
    inbox(address = ADA) {
      const order = (path) =>
        basename(path)
          .match(/^(\d+)\.\D*(\d+)/)
          .slice(1)
          .map((part) => part.padStart(12, "0"))
          .join();
      const files = filesOf(address).sort((one, other) => order(one).localeCompare(order(other)));
      return Promise.all(files.map((path) => PostalMime.parse(readFileSync(path))));
    },
    queued,
    handedOver,
    /** Resolves once Heddle has marked all its own mail as read. */
    async delivered() {
      await handedOver();
      await until(() => stored(HEDDLE).every(({ flags }) => flags.includes("S")));
    },
    /** Resolves once Exim's log has these words. */
    logged: (words) => until(() => readFileSync(join(servers.folder, "exim-main.log"), "utf8").includes(words)),
    async stop() {
      dns.stop();
      await Promise.all([oauth.close(), servers.stop()]);
    },
  };
}
