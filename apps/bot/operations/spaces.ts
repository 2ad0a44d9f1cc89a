import { memberOf, namesOf } from "../../../core/places/places.ts";
import { spacesOf } from "../../../policies/spaces.ts";
import { query } from "../../../workers/feature/operation.ts";
import { currentPolicy } from "../../../workers/operations/reading.ts";

export const spaces = {
  /** Each space with the Places that it holds now, and the repositories and group chats that are in none. */
  list: query({ isVerbatim: true }, async ({ services }) => {
    const [{ version, inForce }, rows] = await Promise.all([
      currentPolicy(services),
      services.store.db.place.findMany({
        where: { joined: true },
        omit: { repoFile: true },
        orderBy: [{ channel: "asc" }, { name: "asc" }],
      }),
    ]);
    const places = rows.map((row) => {
      const place = { ...row, repoFile: null };
      const { id, channel, name, visibility, hasOutsiders, owner } = place;
      const shown = { id, channel, name, visibility, pattern: namesOf(place)[0] ?? id };
      const onlyFeeds = visibility === "public" || hasOutsiders;
      return { ...shown, onlyFeeds, isDirect: owner !== null, spaces: spacesOf(inForce.spaces, memberOf(place)) };
    });
    return {
      version,
      spaces: Object.entries(inForce.spaces).map(([name, members]) => ({
        name,
        members,
        places: places.filter(({ spaces }) => spaces.includes(name)),
      })),
      apart: places.filter(({ spaces, isDirect }) => spaces.length === 0 && !isDirect),
      patterns: places.filter(({ isDirect }) => !isDirect).map(({ pattern }) => pattern),
    };
  }),
};
