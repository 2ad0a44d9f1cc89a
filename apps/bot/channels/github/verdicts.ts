import type { Verdicts } from "../../../../core/forge/verdicts.ts";
import type { Api } from "./api.ts";
import { review } from "./payloads.ts";
import { actorOf } from "./threads.ts";

const MAX_REVIEWS = 300;

export const createVerdicts = (api: Api, slug: () => Promise<string>): Verdicts => ({
  async verdicts(place, number) {
    const rows = await api.of(place).list(`/pulls/${number}/reviews`, review.array(), { last: MAX_REVIEWS });
    const own = await slug();
    return rows
      .filter(({ state }) => state !== "pending" && state !== "dismissed")
      .map(({ state, commit_id, html_url: url, user }) => ({
        state,
        sha: commit_id ?? undefined,
        url,
        reviewer: actorOf(user, own),
      }));
  },
});
