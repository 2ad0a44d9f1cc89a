import { z } from "zod";
import { type Environment, parseSettings, SettingError } from "../../../../core/config/settings.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Forge } from "../../../../core/forge/forge.ts";
import type { Log } from "../../../../core/logs/log.ts";
import type { Place } from "../../../../core/places/places.ts";
import { createApi } from "./api.ts";
import { ignoring } from "./errors.ts";
import { createForge } from "./forge.ts";
import { fullName, repository } from "./payloads.ts";
import { cloneOf, createRepositories } from "./repository.ts";
import { readUrls } from "./settings.ts";
import { placeOf } from "./threads.ts";

const tokens = z.object({ GITHUB_TOKEN: z.string(), GH_TOKEN: z.string() }).partial();

/** A pull request as someone with no App reads it: with a token of their own, or with none. */
export async function visitPull(link: string, env: Environment, { log, folder }: { log: Log; folder: string }) {
  const { apiUrl, webUrl } = readUrls(env);
  const url = URL.canParse(link) ? new URL(link) : undefined;
  const [, name = "", number] = url?.pathname.match(/^\/([^/]+\/[^/]+)\/pull\/(\d{1,9})(?:\/|$)/) ?? [];
  if (!url || !fullName.safeParse(name).success) {
    throw new SettingError(`That is no pull request's URL. One looks like ${webUrl}/acme/api/pull/42.`);
  }
  // The token goes only to the server that the settings name, never to one that a link does.
  if (url.host.replace(/^www\./, "") !== new URL(webUrl).host) {
    throw new SettingError(
      `That URL is not on ${webUrl}. For an Enterprise Server, set GITHUB_API_URL=${url.origin}/api/v3.`,
    );
  }

  const { GITHUB_TOKEN, GH_TOKEN } = parseSettings(tokens, env);
  const token = GH_TOKEN ?? GITHUB_TOKEN ?? "";
  const app = { token: async () => token, forgetToken() {}, installationOf: async () => undefined };
  const api = createApi(app, apiUrl, log);
  const found = await api.at({ name }).get("", repository).catch(ignoring("not_found"));
  if (!found)
    throw new OutsideError(
      "not_found",
      `${name} is not there, or is private: set GITHUB_TOKEN to a token that can read it.`,
    );

  const known = placeOf(found, undefined);
  const place = known as Place;
  // With no token GitHub answers 60 requests an hour, so files come from a clone.
  const code = token
    ? createRepositories(api, webUrl, folder)(place)
    : cloneOf(api.of(known), `${webUrl}/${known.name}`, folder);
  const forge: Forge = createForge(app, api, {
    canRead: async () => false,
    repository: () => code,
    slug: async () => "",
  });
  return { forge, place, number: Number(number), remote: { url: `${webUrl}/${known.name}.git`, token } };
}
