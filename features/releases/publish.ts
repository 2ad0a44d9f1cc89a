import { z } from "zod";
import { paragraphs } from "../../core/text.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { awaitedWrite, openPlace, repo, threadIn } from "../../workers/tools/context.ts";
import { noteWriters } from "../../workers/tools/reading.ts";
import { mayReadDraft } from "./drafts.ts";

const args = z.object({ tag: z.string().trim().min(1).max(200), repo });

/** The draft, and the commit that it would release. */
async function findDraft({ tag, repo: name }: z.infer<typeof args>, context: SessionContext) {
  const { forge, place } = await openPlace(context, name);
  const same = (await forge.releases(place)).filter((each) => each.tag === tag);
  const [draft, second] = same;
  if (same.some(({ publishedAt }) => publishedAt)) throw new ToolError(`${tag} is published already.`);
  if (!draft) throw new ToolError(`No draft has the tag ${tag}. Check list_releases, or save one with draft_release.`);
  if (second) throw new ToolError(`${tag} has several drafts. A person must delete all but one.`);
  const isTagged = (await forge.tags(place)).includes(tag);
  return { draft, isTagged, sha: await forge.repository(place).resolve(isTagged ? tag : draft.branch) };
}

export const publishRelease = tool({
  name: "publish_release",
  doing: "Publishing the Release",
  isRare: true,
  radius: "irreversible",
  alwaysAsks: true,
  isUsable: ({ session }) => !session.parentId,
  description: "Publishes a draft Release and makes its tag, when you are asked to. A person approves it each time.",
  args,
  target: async ({ repo: name }, context) => (await openPlace(context, name)).place,
  async show(given, place, context) {
    const { draft, isTagged, sha } = await findDraft(given, context);
    const isReadable = await mayReadDraft(context, place, draft);
    if (isReadable) await noteWriters(context, [draft]);
    return paragraphs(
      `Publish the ${draft.isPrerelease ? "pre-release" : "Release"} ${draft.tag} of ${place.name}`,
      `Its tag ${isTagged ? "is" : "will be made"} at ${sha.slice(0, 12)}.`,
      isReadable ? draft.text : "Its notes cannot be shown here, so read the draft first.",
    );
  },
  async run(given, context) {
    const { sha } = await findDraft(given, context);
    const thread = await threadIn(context, { repo: given.repo });
    return awaitedWrite(context, thread, { kind: "publish", tag: given.tag, sha }, "published");
  },
});
