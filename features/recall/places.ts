import { reachOf, withinReach } from "../../core/audience/audience.ts";
import type { Place } from "../../core/places/places.ts";
import { DeniedError, ToolError } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";

const MAX_LISTED = 40;

/** `general` for `#general`, and a chat's title without its Channel's. */
const bare = (name: string) => name.replace(/^(?:\w+: ?)?#?/, "").toLowerCase();

/** The Place of this name, among those that the Audience may read. One that it may not read is as one that is not there. */
export async function placeNamed(
  context: SessionContext,
  name: string,
  fits: (place: Place) => boolean = () => true,
): Promise<Place> {
  const { services, session } = context;
  const where = withinReach(await reachOf(services, session));
  const places = (await services.store.db.place.findMany({ where, orderBy: { name: "asc" } })).filter(fits);
  const byId = places.find(({ id }) => id === name);
  const [place, ...others] = byId ? [byId] : places.filter((each) => bare(each.name) === bare(name));
  if (place && others.length === 0) return place;
  if (place)
    throw new ToolError(`Several have that name. Give one of: ${[place, ...others].map(({ id }) => id).join(", ")}.`);
  // Anyone may give a group any title, so those are not repeated.
  const names = places.filter(({ hasUniqueName, owner }) => hasUniqueName && !owner).map((each) => each.name);
  const readable = `These can be read: ${names.slice(0, MAX_LISTED).join(", ") || "none"}.`;
  if (!name) throw new ToolError(`This Thread is in no chat, so name one. ${readable}`);
  throw new DeniedError(
    `${name} cannot be read from this Thread: either Heddle is not in it, or fewer people may read it. ${readable}`,
  );
}
