import { distance } from "fastest-levenshtein";
import type { Place } from "../../core/places/places.ts";
import { branchesOf, type Services } from "../../core/services.ts";
import { oneLine } from "../../core/text.ts";
import { ToolError } from "../agent/tool.ts";

const MAX_NEAR = 5;

/** A branch as someone named it, or else a `ToolError` with the nearest names. */
export async function findBranch(services: Services, place: Place, given: string) {
  const heads = await branchesOf(services, place).list();
  const name = heads.has(given) ? given : given.replace(/^(?:refs\/heads|origin)\//, "");
  const sha = heads.get(name);
  if (sha) return { name, sha };
  const wanted = name.toLowerCase();
  const farness = (each: string) => (each.toLowerCase().includes(wanted) ? 0 : distance(wanted, each.toLowerCase()));
  const near = [...heads.keys()].sort((a, b) => farness(a) - farness(b)).slice(0, MAX_NEAR);
  throw new ToolError(
    `${place.name} has no branch "${oneLine(given, 100)}". The nearest are: ${near.join(", ")}. If none is clearly the one that was meant, ask.`,
  );
}
