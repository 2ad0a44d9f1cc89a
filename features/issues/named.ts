import type { Reviewers } from "../../core/effects/effect.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import type { Team } from "../../core/forge/choices.ts";
import type { Forge } from "../../core/forge/forge.ts";
import type { Place } from "../../core/places/places.ts";
import { ToolError } from "../../workers/agent/tool.ts";

// Finds what people name loosely among what a repository really has.

/** `isPublic`: anyone can read the Thread that an error may be repeated in. */
export type Where = { forge: Forge; place: Place; isPublic: boolean };

export const LOGIN = /^[\w-]{1,39}$/;

const MAX_LISTED = 100;
const FILLERS = new Set(["the", "our", "team", "milestone"]);

/** So that "the Back-end team" is "backend", and "v2.0" is "2.0" but not "20" or "2.0.1". */
const wordsOf = (name: string) =>
  (name.toLowerCase().match(/\d+(?:\.\d+)*|\p{L}+/gu) ?? []).filter((word) => !FILLERS.has(word) && word !== "v");

/** Those with this very name, or else with the same words, or else with all of its words. */
function closest<Option>(wanted: string, options: Option[], namesOf: (option: Option) => string[]): Option[] {
  const words = wordsOf(wanted);
  const tests = [
    (name: string) => name.toLowerCase() === wanted.toLowerCase(),
    (name: string) => words.length > 0 && wordsOf(name).join("") === words.join(""),
    (name: string) => words.length > 0 && words.every((word) => wordsOf(name).includes(word)),
  ];
  const found = tests.map((fits) => options.filter((option) => namesOf(option).some(fits)));
  return found.find((some) => some.length > 0) ?? [];
}

export const listed = (names: string[]) =>
  `${names.slice(0, MAX_LISTED).join(", ") || "none"}${names.length > MAX_LISTED ? ", and more" : ""}`;

export async function milestoneNamed({ forge, place }: Where, wanted: string) {
  const open = await forge.milestones(place);
  const [found, ...others] = closest(wanted, open, ({ name }) => [name]);
  if (found && others.length === 0) return found;
  const names = listed(open.map(({ name }) => name));
  throw new ToolError(`"${wanted}" names no one open milestone of ${place.name}. It has: ${names}.`);
}

export async function reviewersNamed(where: Where, names: string[]): Promise<Reviewers | undefined> {
  if (names.length === 0) return;
  const { forge, place } = where;
  const [people, teams] = [new Set<string>(), new Set<string>()];
  let known: Team[] | undefined;
  for (const name of names.map((each) => each.replace(/^@/, ""))) {
    if (LOGIN.test(name) && (await forge.isCollaborator(place, name))) people.add(name);
    else teams.add(teamNamed(where, (known ??= await teamsFor(where, name)), name));
  }
  return { people: [...people], teams: [...teams] };
}

const nobody = ({ place }: Where, name: string) =>
  LOGIN.test(name) ? `No collaborator of ${place.name} has the login "${name}". ` : "";

const teamsFor = (where: Where, name: string) =>
  where.forge.teams(where.place).catch((error: unknown) => {
    if (!(error instanceof OutsideError) || error.isPassing) throw error;
    throw new ToolError(`${nobody(where, name)}Teams could not be looked up. ${error.message}`);
  });

function teamNamed(where: Where, teams: Team[], wanted: string): string {
  const [owner] = where.place.name.split("/");
  const slugs = (some: Team[]) => listed(some.map(({ slug }) => slug));
  const [found, ...others] = closest(wanted, teams, ({ slug, name }) => [slug, name, `${owner}/${slug}`]);
  if (found && others.length === 0) return found.slug;
  if (found) throw new ToolError(`"${wanted}" could be any of these teams: ${slugs([found, ...others])}. Ask which.`);
  // Only an organisation's members can see its teams.
  const real = where.isPublic
    ? "This Thread is public, so its teams are not listed: ask for the exact name"
    : `It has: ${slugs(teams)}`;
  throw new ToolError(`${nobody(where, wanted)}${owner} has no team "${wanted}". ${real}.`);
}
