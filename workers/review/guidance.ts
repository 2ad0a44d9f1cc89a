import { posix } from "node:path";
import { clip, paragraphs } from "../../core/text.ts";
import { matchesPath } from "../../policies/patterns.ts";
import type { ReviewSettings } from "../../policies/reviews.ts";
import type { Sources } from "./change.ts";

const GUIDES = ["AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md", ".github/CONTRIBUTING.md", "docs/CONTRIBUTING.md"];
const MAX_GUIDES = 8;

/** The files of the base commit, and their text. */
export type Base = { paths: string[]; sources: Sources };

/** What the repository asks of a change to these files. */
export async function guidanceFor(paths: string[], base: Base, settings: ReviewSettings, maxLength: number) {
  const governs = (guide: string) =>
    posix.basename(guide) === "AGENTS.md" && paths.some((path) => path.startsWith(`${posix.dirname(guide)}/`));
  const guides = [...GUIDES.filter((guide) => base.paths.includes(guide)), ...base.paths.filter(governs)].slice(
    0,
    MAX_GUIDES,
  );
  const texts = await Promise.all(
    guides.map(async (guide) => {
      const text = (await base.sources(guide)).join("\n");
      return `### ${guide}\n${clip(text, Math.floor(maxLength / guides.length))}`;
    }),
  );
  const rules = (settings.path_rules ?? [])
    .filter(({ path }) => matchesPath(path, paths))
    .map(({ path, guidance }) => `For ${path.join(", ")}: ${guidance}`);
  const all = paragraphs(settings.guidance, ...rules, ...texts);
  return all && `## The repository's guidance, from its base branch\n${all}`;
}
