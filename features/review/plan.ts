import type { ChangedFile, Repository } from "../../core/forge/repository.ts";
import { pathsAmong } from "../../core/policy/matching.ts";
import { template } from "../../core/templates.ts";
import { clip, oneLine, paragraphs } from "../../core/text.ts";
import type { ReviewSettings } from "../../policies/reviews.ts";
import { quoted } from "../../workers/agent/quote.ts";
import { digestsOf, type LeftOut, leaveOut, viewChange } from "../code/index.ts";
import { withoutBoilerplate } from "./boilerplate.ts";
import { type Change, type Said, sourcesAt, unlessPassing } from "./change.ts";
import { findDisguised } from "./disguised.ts";
import { type Known, whereIs } from "./finding.ts";
import { guidanceFor, guidesOf } from "./guidance.ts";
import { follow } from "./identity.ts";
import { intoParts, type Shown } from "./parts.ts";

/** The work of one Session. */
export type Task = { role: string; text: string };

/** What earlier reviews of the same change leave to this one. With no `covered`, all of it is read. */
type Past = { known: Known[]; covered: string[] };

export type ReviewRequest = {
  change: Change;
  past: Past;
  settings: ReviewSettings;
  role: string;
  contextTokens: number;
};

/** All that the later stages need, so that they ask for nothing that could have changed. */
export type Plan = Pick<Change, "base" | "head" | "issues" | "files" | "unlisted" | "said"> &
  Pick<ReviewRequest, "settings" | "role"> & {
    tasks: (Task & { paths: string[] })[];
    leftOut: LeftOut[];
    /** Guidance files that a part had no room for. */
    unreadGuides: string[];
    known: Known[];
    /** Files whose edits an earlier review has read. */
    unchanged: string[];
    /** It reads only what is new since an earlier review. */
    isUpdate: boolean;
    /** Something differs from what was read before, so an earlier finding may have been fixed. */
    hasMoved: boolean;
    roomTokens: number;
  };

const PART_TOKENS = { least: 1000, most: 30_000 };
/** What a reviewer's own prompt and tools take of any window. */
const FIXED_TOKENS = 4000;

const note = (name: string) => template(`features/review/notes/${name}.md`)({});
const notes = { diff: note("diff"), new: note("new"), part: note("part"), excerpt: note("excerpt") };

const askAboutIssues = template<"numbers">("features/review/notes/issues.md");

export const quotedDiff = (diffs: string[]): string => `## The change\n${notes.diff}\n${quoted(diffs.join("\n\n"))}`;

/** For a reader who is shown less than the whole change. */
export function restOfChange(why: "part" | "excerpt", files: ChangedFile[], roomTokens: number): string {
  const paths = clip(files.map(({ path }) => path).join("\n"), Math.floor(roomTokens / 8));
  return `${notes[why]}\n${quoted(paths)}`;
}

export async function planReview(repository: Repository, reviewRequest: ReviewRequest): Promise<Plan> {
  const { change, past, settings, role, contextTokens } = reviewRequest;
  const { head, files, unlisted, said, issues = [] } = change;
  const roomTokens = Math.floor(
    Math.min(Math.max((contextTokens - FIXED_TOKENS) / 4, PART_TOKENS.least), PART_TOKENS.most),
  );
  const sources = sourcesAt(repository, head);
  const base = {
    paths: (await repository.files(change.base).catch(unlessPassing)) ?? [],
    sources: withoutBoilerplate(sourcesAt(repository, change.base)),
  };
  const attributes = base.paths.includes(".gitattributes") ? await base.sources(".gitattributes") : [];
  const disguised = await findDisguised(repository, change, settings.isGate);
  const { kept, leftOut } = await leaveOut(files, attributes, settings, disguised);

  const covered = new Set(past.covered);
  const fresh = new Set(kept.filter((file) => !covered.has(digestsOf(file)[0])));
  const isUpdate = covered.size > 0;
  const { isGate } = settings;
  const { shown, relatedTo } = await viewChange(repository, head, [...fresh], { sources, covered, isGate, roomTokens });
  const known = await Promise.all(past.known.map((each) => follow(each, files, sources)));
  // A character is about a third of a token, so each of these takes a sixth of the diff's room.
  const sideLength = Math.floor(roomTokens / 2);

  async function brief(part: Shown[], paths: string[], isFirst: boolean): Promise<string> {
    const share = Math.floor(sideLength / change.background.length);
    return paragraphs(
      await guidanceFor(paths, base, settings, sideLength),
      "## Background (information only)",
      ...change.background.map(({ of, text }) => quoted(clip(text, share), { of })),
      isFirst && issues.length > 0 && askAboutIssues({ numbers: issues.map((each) => `#${each}`).join(", ") }),
      alreadySaid(known, said, sideLength),
      isUpdate && notes.new,
      part.length < shown.length && restOfChange("part", files, roomTokens),
      quotedDiff(part.map(({ text }) => text)),
      relatedTo(part),
    );
  }

  const excused = await pathsAmong(settings.optional, pathsOf(shown));
  const tasks: Plan["tasks"] = [];
  for (const reader of [{ role, path: ["**"] }, ...(settings.specialists ?? [])]) {
    const wanted = await pathsAmong(reader.path, pathsOf(shown));
    const theirs = shown.filter(({ path }) => wanted.has(path));
    const optional = new Set(theirs.filter(({ path }) => excused.has(path)));
    const needed = theirs.filter((file) => !optional.has(file));
    const parts = [...intoParts(needed, roomTokens), ...intoParts([...optional], roomTokens)];
    for (const part of parts.slice(0, settings.max_parts)) {
      tasks.push({
        role: reader.role,
        paths: pathsOf(part),
        text: await brief(part, pathsOf(part), tasks.length === 0),
      });
    }
    const why = `beyond the budget of one review${reader.role === role ? "" : ` by ${reader.role}`}`;
    leftOut.push({ why, paths: pathsOf(parts.slice(settings.max_parts).flat()), isGap: true });
  }

  const now = new Set(kept.flatMap(digestsOf));
  const hasMoved = fresh.size > 0 || past.covered.some((digest) => !now.has(digest));
  const unchanged = kept.filter((file) => !fresh.has(file)).map(({ path }) => path);
  const unreadGuides = [...new Set(tasks.flatMap(({ paths }) => guidesOf(paths, base).unread))];
  const work = { settings, role, tasks, leftOut, unreadGuides, roomTokens };
  return { base: change.base, head, issues, files, unlisted, said, ...work, known, unchanged, isUpdate, hasMoved };
}

const pathsOf = (part: Shown[]) => [...new Set(part.map(({ path }) => path))];

export function alreadySaid(known: Known[], said: Said[], maxLength: number): string {
  const rows = [
    ...known.map((each) => `- You, at ${whereIs(each)}: ${each.title}. ${oneLine(each.body, 160)}`),
    ...said.toReversed().map(({ author, path, line, text }) => {
      return `- ${author}${path ? `, at ${path}${line ? `:${line}` : ""}` : ""}: ${text}`;
    }),
  ];
  return rows.length > 0 ? `## Already said\n${quoted(clip(rows.join("\n"), maxLength))}` : "";
}
