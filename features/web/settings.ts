import { z } from "zod";
import { type Environment, parseSettings, SettingError } from "../../core/config/settings.ts";

const address = z
  .url({ protocol: /^https?$/, error: "must be an address that begins with http:// or https://" })
  .refine((url) => !URL.parse(url)?.username, "must hold no user name or password")
  // People paste the address of the page that they have open.
  .transform((url) => url.replace(/[?#].*/, "").replace(/(?:\/search)?\/*$/, ""));

export const settingsSchema = z.object({
  SEARXNG_URL: address.optional().describe("A SearXNG server, for `web_search`. It must allow the format `json`."),
  BRAVE_API_KEY: z
    .string()
    .regex(/^[!-~]+$/, "must be the key alone, with no spaces")
    .optional()
    .describe("A key of the Brave Search API, in place of SearXNG."),
  BRAVE_API_URL: address.default("https://api.search.brave.com").describe("Where that API is."),
});

export type SearchService = { name: "SearXNG"; url: string } | { name: "Brave Search"; url: string; key: string };

/** Parses nothing: the settings were checked at the start, or as they were saved. */
export const canSearch = (env: Environment): boolean => Boolean(env.SEARXNG_URL?.trim() || env.BRAVE_API_KEY?.trim());

/** The one that an admin has connected, if any. */
export function searchServiceOf(env: Environment): SearchService | undefined {
  const { SEARXNG_URL: url, BRAVE_API_KEY: key, BRAVE_API_URL } = parseSettings(settingsSchema, env);
  if (url && key)
    throw new SettingError("SEARXNG_URL and BRAVE_API_KEY are both set. Keep the one that is to be used.");
  if (key) return { name: "Brave Search", url: BRAVE_API_URL, key };
  return url ? { name: "SearXNG", url } : undefined;
}
