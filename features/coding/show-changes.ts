import { shapesIn } from "../../core/secrets/redact.ts";
import { branchesOf } from "../../core/services.ts";
import { clip, hasUnreadBytes, paragraphs } from "../../core/text.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { openPlace } from "../../workers/tools/context.ts";
import { isAsset } from "../code/index.ts";
import { changedPaths, filesOf, type Outgoing, patchText, requireChange } from "./push.ts";
import { ensureWorkspace } from "./workspace.ts";

const MAX_SHOWN_LENGTH = 200_000;
/** In what is masked as the password of an address. */
const CODE = /[('`;|]/;

/** An Approval is for this very diff, so another edit voids it. Nobody is asked about a push that could not be made. */
export async function showChanges(context: SessionContext, workspace: Outgoing): Promise<string> {
  const { base, branch } = await requireChange(context, workspace);
  const { tip, picks } = workspace;
  const patch = await wholePatch(context, workspace);
  const notes = paragraphs(
    tip && `It merges ${base} into ${tip}. The diff is all that the branch will then differ by from the first.`,
    picks.length > 0 && `It copies these commits, with their authors and messages: ${picks.join(", ")}`,
    isOfFork(workspace) &&
      `It brings the fork's commits up to ${tip ?? base} to this repository, whose CI will run them. The diff has their changes too.`,
    hasUnreadBytes(patch) && "Bytes that are not UTF-8 are shown as \uFFFD, and pushed as they are.",
  );
  const diff = patch.replace(/^GIT binary patch\n(?:(?!diff --git ).*\n)*/gm, "(A binary file.)\n").trimEnd();
  if (diff.length > MAX_SHOWN_LENGTH) {
    const files = changedPaths({ patch: Buffer.from(patch) }).join("\n");
    const notice = `The diff is too long to show whole. It changes these files on ${branch} (git tree ${workspace.tree}):`;
    return context.services.redact(
      paragraphs(notes, `${notice}\n${clip(files, MAX_SHOWN_LENGTH / 10)}`, clip(diff, MAX_SHOWN_LENGTH)),
    );
  }
  return paragraphs(notes, `The changes, on ${branch}:`, context.services.redact(diff));
}

const isOfFork = ({ branch, isReplacement }: Outgoing) => isReplacement ?? branch === null;

/** A fork's code is as new to the repository's branches as the model's. With a merge in hand, the checkpoint has both. */
async function wholePatch(context: SessionContext, workspace: Outgoing): Promise<string> {
  const { base, tip, patch } = workspace;
  if (!base || tip || !isOfFork(workspace)) return patchText(patch);
  const { forge, place } = await openPlace(context);
  const pull = await forge.pull(place, context.thread.number ?? 0);
  const into = await forge.repository(place).resolve(pull.base.ref);
  return `${await branchesOf(context.services, place).diff(into, base)}\n${patchText(patch)}`;
}

/** One NUL byte makes a source file binary, and a key's first line has those after it masked with it. */
function hidesCode(diff: string): boolean {
  if (/^GIT binary patch$/m.test(diff))
    return (
      !/^deleted file mode /m.test(diff) && !changedPaths({ patch: Buffer.from(diff) }).some((path) => isAsset(path))
    );
  const added = diff.match(/^\+.*/gm)?.join("\n") ?? "";
  return shapesIn(diff).some((masked) => /\n\+/.test(masked)) || shapesIn(added).some((masked) => CODE.test(masked));
}

export async function requireShown(context: SessionContext): Promise<void> {
  const patch = await wholePatch(context, await ensureWorkspace(context));
  const hidden = filesOf(patch).filter(hidesCode);
  if (hidden.length === 0) return;
  const paths = changedPaths({ patch: Buffer.from(hidden.join("")) }).slice(0, 10);
  throw new ToolError(
    `This needs an Approval, which could not show your change to ${paths.join(", ")}: it is binary, or would be masked as a credential. Undo that part, or tell the asker that \`take over\` gives them the whole change.`,
  );
}
