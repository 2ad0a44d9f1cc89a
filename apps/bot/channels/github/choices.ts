import { z } from "zod";
import type { Choices, Team } from "../../../../core/forge/choices.ts";
import type { Api, Client } from "./api.ts";
import { ignoring } from "./errors.ts";
import { allPages } from "./request.ts";

const milestone = z
  .object({ number: z.int(), title: z.string() })
  .transform(({ number, title }) => ({ number, name: title }));
const team = z.object({ slug: z.string(), name: z.string(), privacy: z.string().optional() });

export const createChoices = (api: Api): Choices => ({
  milestones: (place) => api.of(place).list("/milestones", milestone.array()),
  // A person's repository has no organisation.
  teams: async (place) => (await teamsOf(api.of(place), place.name.split("/")[0]).catch(ignoring("not_found"))) ?? [],
  async isCollaborator(place, username) {
    const found = z.unknown().transform(() => true);
    return (
      (await api.of(place).get("/collaborators/{username}", found, { username }).catch(ignoring("not_found"))) ?? false
    );
  },
});

/** A repository's own list of teams would take the Administration permission. */
async function teamsOf(client: Client, org?: string): Promise<Team[]> {
  const teams = await allPages((page) =>
    client.ask({ route: "GET /orgs/{org}/teams", parameters: { ...page, org }, schema: team.array() }),
  );
  return teams.filter(({ privacy }) => privacy !== "secret");
}
