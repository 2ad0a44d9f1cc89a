import { attempt, type Check, ok, warn } from "../../../../core/health/check.ts";
import { counted } from "../../../../core/text.ts";
import { checkImap } from "./imap.ts";
import { type Account, accountOf } from "./oauth.ts";
import { createResolver, dmarcOf, type Resolve } from "./sender.ts";
import type { Settings } from "./settings.ts";
import { checkSmtp } from "./smtp.ts";

/** It sends no mail, and marks none as read. */
export async function check({ mailboxes, dnsServer }: Settings): Promise<Check[]> {
  const checks = mailboxes.flatMap((mailbox) => [
    ...checkServers(accountOf(mailbox)),
    ...(mailbox.isShared ? [] : [checkDomain(mailbox.address, createResolver(dnsServer))]),
  ]);
  return (await Promise.all(checks)).flat();
}

function checkServers(account: Account): Promise<Check[]>[] {
  const { address, isShared } = account;
  const [imap, smtp] = isShared ? ["shared IMAP", "shared SMTP"] : ["IMAP", "SMTP"];
  return [
    attempt(imap, async () => [ok(imap, `The inbox of ${address} has ${counted(await checkImap(account), "mail")}.`)]),
    attempt(smtp, () => checkSmtp(account).then(() => [ok(smtp, `Signed in at ${account.smtp.host}.`)])),
  ];
}

/** Teammates mostly share Heddle's domain. */
async function checkDomain(address: string, resolve: Resolve): Promise<Check> {
  const domain = address.split("@")[1];
  const verdict = await dmarcOf(address, resolve);
  const result = verdict && verdict.status.result;
  if (result === "temperror")
    return warn("DMARC", "DNS does not answer, so no sender can be checked.", "Check it, or set EMAIL_DNS_SERVER.");
  if (result !== "none") return ok("DMARC", `${domain} has a DMARC record. Its people count if their mail has DKIM.`);
  const fix = `Turn DKIM on at the mail service, and give _dmarc.${domain} a TXT record such as "v=DMARC1; p=none".`;
  return warn("DMARC", `${domain} has no DMARC record, so nobody there is answered.`, fix);
}
