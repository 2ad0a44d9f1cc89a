import { generateKeyPairSync } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { dkimSign } from "mailauth/lib/dkim/sign.js";

const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
const KEY_RECORD = `v=DKIM1; k=rsa; p=${publicKey.export({ type: "spki", format: "der" }).toString("base64")}`;

/** The mail, with a real DKIM signature of that domain. */
export async function signed(source: Buffer, signingDomain: string, { headerList, maxBodyLength } = {}) {
  const key = { signingDomain, selector: "mail", privateKey: privateKey.export({ type: "pkcs8", format: "pem" }) };
  // Given none, mailauth reads the clock twice, and spoils a signature if a second turns in between.
  const signTime = new Date();
  const { signatures } = await dkimSign(source, { headerList, signTime, signatureData: [{ ...key, maxBodyLength }] });
  return Buffer.concat([Buffer.from(signatures), source]);
}

const [SERVER_FAILURE, NO_SUCH_NAME] = [2, 3];

/** A DNS server on loopback that knows only TXT `records`, and fails for the names that end as one in `failing`. */
export async function startDns(domains: string[]) {
  const records = Object.fromEntries(
    domains.flatMap((domain) => [
      [`_dmarc.${domain}`, "v=DMARC1; p=reject"],
      [`mail._domainkey.${domain}`, KEY_RECORD],
    ]),
  );
  const failing = new Set();
  const socket = createSocket("udp4", (query, { port, address }) => {
    const labels = [];
    let at = 12;
    for (; query[at] > 0; at += query[at] + 1) labels.push(query.toString("latin1", at + 1, at + 1 + query[at]));
    const name = labels.join(".").toLowerCase();
    const code = [...failing].some((each) => name.endsWith(each)) ? SERVER_FAILURE : records[name] ? 0 : NO_SUCH_NAME;
    const text = Buffer.from(records[name] ?? "");
    const header = [query[0], query[1], 0x81, 0x80 | code, 0, 1, 0, code ? 0 : 1, 0, 0, 0, 0];
    const answer = code ? [] : [0xc0, 12, 0, 16, 0, 1, 0, 0, 0, 0, 0, text.length + 1, text.length, ...text];
    socket.send(Buffer.from([...header, ...query.subarray(12, at + 5), ...answer]), port, address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  return { address: `127.0.0.1:${socket.address().port}`, records, failing, stop: () => socket.close() };
}
