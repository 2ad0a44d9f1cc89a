import type { Happenings } from "../../../../core/forge/happenings.ts";
import type { Api } from "./api.ts";
import { releaseData } from "./normalise-releases.ts";
import { review } from "./payloads.ts";
import { actorOf } from "./threads.ts";

const MAX_REVIEWS = 300;

export const createHappenings = (api: Api, slug: () => Promise<string>): Happenings => ({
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
  async published(place) {
    const rows = await api.of(place).get("/releases", releaseData.array(), { per_page: 50 });
    return rows
      .flatMap(({ tag_name: tag, html_url: url, published_at: at, prerelease: isPrerelease }) =>
        at ? { tag, url, at, isPrerelease } : [],
      )
      .sort((one, other) => Number(other.at) - Number(one.at));
  },
});
