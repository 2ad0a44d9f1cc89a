import { shapesIn } from "../../core/secrets/redact.ts";
import { clip, paragraphs } from "../../core/text.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { isAsset } from "../code/index.ts";
import type { Workspace } from "../runners/index.ts";
import { changedPaths, patchText, requireChange } from "./push.ts";
import { findWorkspace } from "./workspace.ts";

const MAX_SHOWN_LENGTH = 200_000;
/** In what is masked as the password of an address. */
const CODE = /[('`;|]/;

/** An Approval is for this very diff, so another edit voids it. Nobody is asked about a push that could not be made. */
export async function showChanges(context: SessionContext, workspace: Workspace): Promise<string> {
  const { branch } = await requireChange(context, workspace);
  const diff = patchText(workspace.patch)
    .replace(/^GIT binary patch\n(?:(?!diff --git ).*\n)*/gm, "(A binary file.)\n")
    .trimEnd();
  if (diff.length > MAX_SHOWN_LENGTH) {
    const files = changedPaths(workspace).join("\n");
    const notice = `The diff is too long to show whole. It changes these files on ${branch} (git tree ${workspace.tree}):`;
    return context.services.redact(
      paragraphs(`${notice}\n${clip(files, MAX_SHOWN_LENGTH / 10)}`, clip(diff, MAX_SHOWN_LENGTH)),
    );
  }
  return paragraphs(`The changes, on ${branch}:`, context.services.redact(diff));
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
  const patch = patchText((await findWorkspace(context))?.patch);
  const hidden = patch.split(/(?<=\n)(?=diff --git )/).filter(hidesCode);
  if (hidden.length === 0) return;
  const paths = changedPaths({ patch: Buffer.from(hidden.join("")) }).slice(0, 10);
  throw new ToolError(
    `This needs an Approval, which could not show your change to ${paths.join(", ")}: it is binary, or would be masked as a credential. Undo that part, or tell the asker that \`take over\` gives them the whole change.`,
  );
}
