import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { Agent, buildConnector } from "undici";
import { isPublic } from "../../core/addresses.ts";
import { DeniedError } from "../agent/tool.ts";

export type Network = { resolve: (host: string) => Promise<LookupAddress[]>; connector: typeof buildConnector };

const INTERNET: Network = { resolve: (host) => lookup(host, { all: true }), connector: buildConnector };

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
