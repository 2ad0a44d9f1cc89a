import ipaddr from "ipaddr.js";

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
