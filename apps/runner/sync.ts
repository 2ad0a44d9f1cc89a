import { clip, paragraphs } from "../../core/text.ts";
import type { Order, Sync } from "../../features/runners/protocol.ts";
import type { Checkout } from "./checkout.ts";
import { isLockfile } from "./lockfiles.ts";
import { forgetSetup } from "./setup.ts";

const MAX_SHOWN_FILES = 20;
const MAX_FILE_LENGTH = 3000;

const SHOW = `awk '/^<<<<<<<+ sync:/ { depth++ } depth { print FNR "\\t" $0 } /^>>>>>>>+ sync:/ { depth-- }' "./$1" | head -c 100000 || true`;

/** Says what was brought in, and shows each conflict. */
export async function sync(checkout: Checkout, { workspace }: Order, action: Sync): Promise<string> {
  const { onto, merge, picks } = action;
  const said = await checkout.sync(workspace, action);
  if (merge ?? picks) await forgetSetup(checkout);
  const done = merge
    ? `${merge.slice(0, 7)} is merged into your files, and your next push is the merge commit. Until then \`git diff\` is against ${merge.slice(0, 7)}, and the branch's own head is ${onto.slice(0, 7)}.`
    : `Your changes now lie on ${onto.slice(0, 7)}${picks ? `, with those of ${picks.map((sha) => sha.slice(0, 7)).join(", ")}` : ""}.`;
  if (!said) return `${done} Nothing conflicts.`;

  const marked = await checkout.conflicts();
  const [locks, others] = [marked.filter(isLockfile), marked.filter((path) => !isLockfile(path))];
  const shown: string[] = [];
  for (const path of others.slice(0, MAX_SHOWN_FILES))
    shown.push(`${path}:\n${clip((await checkout.shell(SHOW, [path])).toString().trimEnd(), MAX_FILE_LENGTH)}`);
  return paragraphs(
    `${done} Settle these conflicts, keeping what both sides meant. One with no marks is left as one side had it.\n${said}`,
    ...shown,
    locks.length > 0 &&
      others.length > 0 &&
      `Leave ${locks.join(", ")} alone: the package manager settles that once the rest is settled.`,
  );
}
