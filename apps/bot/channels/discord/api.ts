import { API } from "@discordjs/core";
import { REST, type RESTOptions } from "@discordjs/rest";
import { SECOND_MS } from "../../../../core/time.ts";
import { translate } from "./errors.ts";
import type { Settings } from "./settings.ts";

/** A read waits out so short a rate limit. A write never waits, as its Effect has a deadline. */
const MAX_WAIT_MS = 2 * SECOND_MS;

/** One try. It fails only with an `OutsideError`. */
export type Call = <Result>(request: (api: API) => Promise<Result>) => Promise<Result>;

export function createCall({ token, apiUrl }: Settings): Call {
  const rest = new REST({
    api: apiUrl,
    retries: 0,
    timeout: 10 * SECOND_MS,
    rejectOnRateLimit: ({ method, retryAfter }) => method !== "GET" || retryAfter > MAX_WAIT_MS,
    makeRequest: fetch as RESTOptions["makeRequest"],
  });
  const api = new API(rest);
  return async (request) => {
    // The library forgets its token at a 401, and would then fail with no cause.
    rest.setToken(token);
    return request(api).catch((error: unknown) => Promise.reject(translate(error)));
  };
}
