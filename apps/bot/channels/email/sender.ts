import { Resolver } from "node:dns/promises";
import type { Readable } from "node:stream";
import { domainToASCII } from "node:url";
import type { DKIMResult } from "mailauth";
import { dkimVerify } from "mailauth/lib/dkim/verify.js";
import { dmarc } from "mailauth/lib/dmarc/index.js";
import type { Mail } from "./mail.ts";

export type Resolve = (name: string, type: string) => Promise<string[][]>;

export type Proof = {
  /** Why `From` is only text. */
  doubt?: string;
  isPassing?: boolean;
  /** Nobody can have sent it on to others as it is. */
  signsRecipients?: boolean;
  /** Whoever has it can send it again under another Message-ID. */
  hasLooseId?: boolean;
};

type Signature = DKIMResult & { signingHeaders?: { keys: string }; canonBodyLengthLimited?: boolean };

/** A signature covers the last of each header, and a reader takes the first. */
const SINGLE = "from to cc date subject message-id in-reply-to references content-type content-transfer-encoding".split(
  " ",
);

export function createResolver(server?: string): Resolve {
  const resolver = new Resolver({ timeout: 1500, tries: 2 });
  if (server) resolver.setServers([server]);
  return (name) => resolver.resolveTxt(name);
}

const signedBy = ({ signingHeaders }: Signature) => signingHeaders?.keys.toLowerCase().split(/\s*:\s*/) ?? [];

export const dmarcOf = (address: string, resolver: Resolve, dkimDomains: string[] = []) =>
  dmarc({ headerFrom: address, dkimDomains: dkimDomains.map((domain) => ({ domain })), spfDomains: [], resolver });

/**
 * DMARC, by DKIM alone. SPF needs the address that the mail came from, and IMAP gives that only in headers, which a
 * forger can write as well as `Authentication-Results`.
 */
export async function prove(source: Buffer | Readable, { from, headers }: Mail, resolver: Resolve): Promise<Proof> {
  const { results, headerFrom } = await dkimVerify(source, { resolver: limited(resolver) });
  const twice = SINGLE.find((name) => headers.filter(({ key }) => key === name).length > 1);
  if (twice) return { doubt: `it has more than one ${twice} header` };
  if (!from || headerFrom.length !== 1 || headerFrom[0]?.toLowerCase() !== from.address)
    return { doubt: "it does not name one sender" };

  // One that covers only the start of the body lets anyone write the rest.
  const valid = (results as Signature[]).filter(
    (each) => each.status.result === "pass" && !each.canonBodyLengthLimited && signedBy(each).includes("from"),
  );
  const domain = domainToASCII(from.address.split("@")[1] ?? "");
  const verdict = await dmarcOf(
    from.address,
    resolver,
    valid.map(({ signingDomain }) => signingDomain),
  );
  const result = verdict && verdict.status.result;
  // mailauth takes a relaxed alignment even where the record asks for a strict one.
  const isStrict = verdict && verdict.alignment?.dkim.strict;
  const aligned = valid.filter((each) =>
    isStrict ? each.signingDomain.toLowerCase() === domain : each.status.aligned,
  );
  if (result === "pass" && aligned.length > 0) {
    const named = ["to", "cc"].filter((name) => headers.some(({ key }) => key === name));
    const signs = (names: string[]) => aligned.some((each) => names.every((name) => signedBy(each).includes(name)));
    return { signsRecipients: signs(named), hasLooseId: !signs(["message-id"]) };
  }
  if (result === "none") return { doubt: `${domain} has no DMARC record` };
  const isPassing = result === "temperror" || results.some(({ status }) => status.result === "temperror");
  return {
    doubt: isPassing ? `DNS did not answer for ${domain}` : `it has no valid DKIM signature of ${domain}`,
    isPassing,
  };
}

/** Each signature is a look-up that its writer can make slow. */
function limited(resolver: Resolve, left = 4): Resolve {
  const tooMany = Object.assign(new Error("Too many signatures"), { code: "ENOTFOUND" });
  return (name, type) => (left-- > 0 ? resolver(name, type) : Promise.reject(tooMany));
}
