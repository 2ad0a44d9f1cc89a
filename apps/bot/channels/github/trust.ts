import { z } from "zod";
import type { Channel } from "../../../../core/channels/channel.ts";
import type { Api } from "./api.ts";
import { Cache } from "./cache.ts";
import { ignoring } from "./errors.ts";
import { CHANNEL } from "./threads.ts";

const TRUST_TTL_MS = 60_000;

/** "Maintain" is given as `write`, and "triage" as `read`. */
const mayWrite = z.object({ permission: z.string() }).transform(({ permission }) => /^(admin|write)$/.test(permission));

export function createTrust(api: Api): Channel["trusts"] {
  const answers = new Cache<boolean | undefined>(TRUST_TTL_MS);
  return async (actor, place) => {
    const [channel, login] = actor.split(":");
    if (channel !== CHANNEL || !login) return false;
    const ask = () =>
      api
        .of(place)
        .get("/collaborators/{login}/permission", mayWrite, { login })
        .catch(ignoring("not_found", "permission"));
    return (await answers.get(`${place.id} ${login}`, ask)) ?? false;
  };
}
