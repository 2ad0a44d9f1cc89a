import { posix } from "node:path";
import { rulesAbout } from "../../core/policy/matching.ts";
import { clip, paragraphs } from "../../core/text.ts";
import type { ReviewSettings } from "../../policies/reviews.ts";
import type { Sources } from "./change.ts";

const GUIDES = ["AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md", ".github/CONTRIBUTING.md", "docs/CONTRIBUTING.md"];
const MAX_GUIDES = 8;
const MAX_NAMES_LENGTH = 500;

/** The files of the base commit, and their text. */
export type Base = { paths: string[]; sources: Sources };

/** The guidance files that govern these paths, and those of them that are over the limit. */
export function guidesOf(paths: string[], base: Base): { guides: string[]; unread: string[] } {
  const governs = (guide: string) =>
    posix.basename(guide) === "AGENTS.md" && paths.some((path) => path.startsWith(`${posix.dirname(guide)}/`));
  const all = [...GUIDES.filter((guide) => base.paths.includes(guide)), ...base.paths.filter(governs)];
  return { guides: all.slice(0, MAX_GUIDES), unread: all.slice(MAX_GUIDES) };
}

/** What the repository asks of a change to these files. */
export async function guidanceFor(paths: string[], base: Base, settings: Partial<ReviewSettings>, maxLength: number) {
  const { guides, unread } = guidesOf(paths, base);
  const read = await Promise.all(
    guides.map(async (guide) => ({ guide, text: (await base.sources(guide)).join("\n") })),
  );
  const texts = read
    .filter(({ text }) => text.trim())
    .map(({ guide, text }, _, { length }) => `### ${guide}\n${clip(text, Math.floor(maxLength / length))}`);
  const rules = (await rulesAbout(settings.path_rules ?? [], paths)).map(
    ({ path, guidance }) => `For ${path.join(", ")}: ${guidance}`,
  );
  const rest = unread.length > 0 && `No room for: ${clip(unread.join(", "), MAX_NAMES_LENGTH)}`;
  const all = paragraphs(settings.guidance, ...rules, ...texts, rest);
  return all && `## The repository's guidance, from its base branch\n${all}`;
}
