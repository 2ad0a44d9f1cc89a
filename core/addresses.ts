import { lookup } from "node:dns/promises";
import ipaddr from "ipaddr.js";
import { Refusal } from "../policies/refusal.ts";

/** Azure serves its machines' metadata from this public address. */
const AZURE_PLATFORM = "168.63.129.16";
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

/** Only plain unicast passes, which also leaves out every way to write an IPv4 address in IPv6. */
export function isPublic(given: string): boolean {
  const address = ipaddr.parse(given);
  return (
    address.range() === "unicast" && (address.kind() === "ipv4" ? given !== AZURE_PLATFORM : address.match(GLOBAL_IPV6))
  );
}

/** None where the name is unknown, which whoever then connects will find out. */
export const addressesOf = ({ hostname }: URL): Promise<string[]> =>
  lookup(hostname.replace(/^\[|\]$/g, ""), { all: true }).then(
    (found) => found.map(({ address }) => address),
    () => [],
  );

/** Credentials cross the internet only under TLS. */
export async function refusePlainHttp(address: string): Promise<void> {
  const url = new URL(address);
  if (url.protocol === "http:" && (await addressesOf(url)).some(isPublic))
    throw new Refusal("invalid", `${url.host} is on the internet, where http would show the credentials. Write https.`);
}
