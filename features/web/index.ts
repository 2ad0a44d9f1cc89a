import { attempt, off, ok } from "../../core/health/check.ts";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import type { Feature } from "../../workers/feature/feature.ts";
import { fetchUrl } from "./fetch.ts";
import { webSearch } from "./search.ts";
import { trySearch } from "./search-services.ts";
import { canSearch, searchServiceOf, settingsSchema } from "./settings.ts";

const UNCONNECTED = off(
  "search",
  "No service is connected, so Heddle cannot search the web.",
  "Set SEARXNG_URL or BRAVE_API_KEY, or connect one in the console's Settings.",
);

/** Searches the web, and reads its pages. */
export const web: Feature = {
  tools: [fetchUrl, webSearch],
  tellRouter: ({ services, authority }) =>
    canSearch(services.env)
      ? hasTrustedRequester(authority)
        ? "The assistant can search the web."
        : undefined
      : "The web cannot be searched until an admin connects a service. Links can be read.",
  serve({ env }) {
    searchServiceOf(env);
    return {};
  },
  doctor: {
    names: Object.keys(settingsSchema.shape),
    settings: (env) =>
      attempt("search", async () => [searchServiceOf(env) ? ok("search", await trySearch(env)) : UNCONNECTED]),
  },
};
