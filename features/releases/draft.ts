import { z } from "zod";
import { ToolError } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { awaitedWrite, confidence, openPlace, repo, threadIn } from "../../workers/tools/context.ts";
import { mayReadDraft, untouchedEffect } from "./drafts.ts";

const MAX_NOTES_LENGTH = 60_000;

/** What git takes for the name of a tag or a branch, in the signs that people use. */
const refName = z
  .string()
  .trim()
  .max(200)
  .regex(/^[\w@][\w@+./-]*$/, "Use letters, digits and . _ - / + @, with no spaces.")
  .refine((name) => !/\.\.|\/[/.]|[/.]$|\.lock$/.test(name), "Git does not take this name.");

const args = z.object({
  tag: refName.describe("Of the coming version, in the form of the earlier tags."),
  notes: z.string().trim().min(1).max(MAX_NOTES_LENGTH),
  title: z.string().trim().min(1).max(200).optional(),
  branch: refName.optional().describe("Where a new tag will be made. Default: the default branch."),
  prerelease: z.boolean().optional(),
  overwrite: z.boolean().optional().describe("Replaces notes that someone else has written in its draft."),
  repo,
  confidence,
});

/** Throws where it could not be saved, or would lose what someone else has written. */
async function requireSavable({ tag, branch, overwrite, repo: name }: z.infer<typeof args>, context: SessionContext) {
  const { forge, place } = await openPlace(context, name);
  if (branch) await forge.repository(place).resolve(branch);
  const same = (await forge.releases(place)).filter((each) => each.tag === tag);
  if (same.some(({ publishedAt }) => publishedAt))
    throw new ToolError(`${tag} is published, and only a draft can be changed. Give the tag of the coming version.`);
  const [draft] = same;
  if (draft?.text.trim() && !overwrite) {
    const isReadable = await mayReadDraft(context, place, draft);
    if (!isReadable || !(await untouchedEffect(context, draft))) {
      const keep = isReadable
        ? "Read them with list_releases and work them into yours"
        : "They cannot be read in this Thread, so ask whether to replace them";
      throw new ToolError(`The draft of ${tag} has notes that would be lost. ${keep}, and then set \`overwrite\`.`);
    }
  }
}

export const draftRelease = tool({
  name: "draft_release",
  doing: "Saving the draft Release",
  radius: "write",
  description: "Saves notes as the draft Release of a tag, new or not. It publishes nothing and makes no tag.",
  isRare: true,
  // A workflow saves its notes itself, once they have passed its gates.
  isUsable: ({ session }) => !session.parentId,
  args,
  target: async ({ repo: name }, context) => (await openPlace(context, name)).place,
  async show(given, place, context) {
    // So that nobody is asked to approve what would then be refused.
    await requireSavable(given, context);
    const { tag, title, branch, prerelease, overwrite, notes } = given;
    return [
      `Save the draft ${prerelease ? "pre-release" : "Release"} ${tag} of ${place.name}${branch ? `, on ${branch}` : ""}`,
      ...(overwrite ? ["It replaces what the draft says now."] : []),
      ...(title ? [`Title: ${title}`] : []),
      `\n${notes}`,
    ].join("\n");
  },
  async run(given, context) {
    await requireSavable(given, context);
    const { tag, notes: text, title, branch, prerelease: isPrerelease } = given;
    const thread = await threadIn(context, { repo: given.repo });
    return awaitedWrite(context, thread, { kind: "release", tag, title, text, branch, isPrerelease }, "saved");
  },
});
