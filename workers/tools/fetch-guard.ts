import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { Agent, buildConnector } from "undici";
import { DeniedError } from "../agent/tool.ts";

export type Network = { resolve: (host: string) => Promise<LookupAddress[]>; connector: typeof buildConnector };

const INTERNET: Network = { resolve: (host) => lookup(host, { all: true }), connector: buildConnector };

/** Azure serves its machines' metadata from this public address. */
const AZURE_PLATFORM = "168.63.129.16";
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

/** Only plain unicast passes, which also leaves out every way to write an IPv4 address in IPv6. */
function isPublic(given: string): boolean {
  const address = ipaddr.parse(given);
  return (
    address.range() === "unicast" && (address.kind() === "ipv4" ? given !== AZURE_PLATFORM : address.match(GLOBAL_IPV6))
  );
}

const refusal = (host: string) => new DeniedError(`${host} is at a private address, which is never fetched.`);

/** The socket is given the very addresses that were checked, so a name cannot change its answer in between. */
export function guardedAgent({ resolve, connector }: Network = INTERNET): Agent {
  const checked: LookupFunction = (host, { all }, done) => {
    resolve(host).then(
      (addresses) => {
        const [first] = addresses;
        if (!first || !addresses.every(({ address }) => isPublic(address))) done(refusal(host), []);
        else done(null, all ? addresses : first.address, first.family);
      },
      (error: Error) => done(error, []),
    );
  };
  const connect = connector({ lookup: checked });
  return new Agent({
    // An address is never looked up.
    connect: (options, done) =>
      isIP(options.hostname) && !isPublic(options.hostname)
        ? done(refusal(options.hostname), null)
        : connect(options, done),
  });
}
