import { z } from "zod";
import { OutsideError } from "../../core/errors/outside-error.ts";
import type { Forge } from "../../core/forge/forge.ts";
import { type Release, versionOf } from "../../core/forge/releases.ts";
import type { Place } from "../../core/places/places.ts";
import { counted, oneLine, paragraphs } from "../../core/text.ts";
import { dayOf } from "../../core/time.ts";
import { quoted } from "../../workers/agent/quote.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { tool } from "../../workers/feature/session-tool.ts";
import { from, openPlace, repo } from "../../workers/tools/context.ts";
import { page, toLines } from "../../workers/tools/page.ts";
import { noteAddresses, noteCommit, noteWriters } from "../../workers/tools/reading.ts";
import { mayReadDraft } from "./drafts.ts";

const MAX_LISTED = 30;
const MAX_COMMITS = 2000;

const line = ({ tag, publishedAt, isPrerelease, url }: Release) =>
  `${tag}: ${publishedAt ? `published ${dayOf(publishedAt)}` : "a draft"}${isPrerelease ? ", a pre-release" : ""} ${url}`;

/** The commit of a tag, a branch or a sha, and the name under which it was found. */
async function resolveNamed(forge: Forge, place: Place, given: string): Promise<{ name: string; sha: string }> {
  const repository = forge.repository(place);
  try {
    return { name: given, sha: await repository.resolve(given) };
  } catch (error) {
    if (!(error instanceof OutsideError && error.kind === "not_found")) throw error;
  }
  const tags = await forge.tags(place);
  const [name, ...others] = tags.filter((tag) => versionOf(tag) === versionOf(given));
  if (name && others.length === 0) return { name, sha: await repository.resolve(name) };
  const latest = tags.slice(0, MAX_LISTED).join(", ") || "none";
  throw new ToolError(`${place.name} has no tag or branch "${given}". Its latest tags: ${latest}.`);
}

export const listReleases = tool({
  name: "list_releases",
  doing: "Reading the releases",
  description: "Lists a repository's latest Releases and tags, or with `tag` reads that Release's notes.",
  isRare: true,
  args: z.object({ tag: z.string().optional(), from, repo }),
  async run({ tag, from, repo: name }, context) {
    const { forge, place } = await openPlace(context, name);
    const readable: Release[] = [];
    for (const each of await forge.releases(place))
      if (each.publishedAt || (await mayReadDraft(context, place, each))) readable.push(each);
    if (!tag) {
      const tags = (await forge.tags(place)).slice(0, MAX_LISTED);
      const rows = readable.slice(0, MAX_LISTED).map(line);
      return paragraphs(rows.join("\n") || "There are no Releases.", `Latest tags: ${tags.join(", ") || "none"}.`);
    }
    const found =
      readable.find((each) => each.tag === tag) ?? readable.find((each) => versionOf(each.tag) === versionOf(tag));
    if (!found)
      throw new ToolError(
        `${place.name} has no Release "${tag}" that can be read here. A draft is read only in private, for someone with write access. Leave \`tag\` out for the list.`,
      );
    await noteWriters(context, [found]);
    if (found.writer.actor.kind !== "self") noteAddresses(context, found.text);
    return page(context, toLines(`${line(found)}\n${quoted(found.text, { title: found.title })}`), from);
  },
});

export const listMerged = tool({
  name: "list_merged",
  doing: "Listing what was merged",
  description:
    "Lists all that was merged since a tag, oldest first: each pull request, and each commit that came with none.",
  isRare: true,
  args: z.object({
    since: z.string().trim().min(1).describe("A tag or sha."),
    ref: z.string().optional().describe("The branch or tag to end at. Default: the default branch."),
    from,
    repo,
  }),
  async run({ since, ref, from, repo: name }, context) {
    const { forge, place } = await openPlace(context, name);
    const repository = forge.repository(place);
    const start = await resolveNamed(forge, place, since);
    const end = ref
      ? await resolveNamed(forge, place, ref)
      : { name: "the default branch", sha: await repository.resolve() };
    if (ref) await noteCommit(context, place, end.sha);
    const commits = (await repository.commits(end.sha, { since: start.sha, limit: MAX_COMMITS + 1 })).reverse();
    if (commits.length > MAX_COMMITS)
      throw new ToolError(
        `There are over ${MAX_COMMITS} commits since ${start.name}. Take it in parts, from tag to tag.`,
      );

    const pulls = await forge.pullsOf(
      place,
      commits.map(({ sha }) => sha),
    );
    await noteWriters(context, [...pulls.values()]);
    const rows = new Set(
      commits.map(({ sha, author, message }) => {
        const pull = pulls.get(sha);
        if (!pull) return `${sha.slice(0, 12)} ${oneLine(message, 200)} (by ${oneLine(author, 60)})`;
        return `#${pull.number} ${oneLine(pull.title, 200)} (${[`by ${pull.author}`, ...pull.labels].join(", ")})`;
      }),
    );
    const heading = `${place.name}, from ${start.name} to ${end.name}: ${counted(rows.size, "change")} in ${counted(commits.length, "commit")}.`;
    return page(context, [heading, ...rows], from);
  },
});
