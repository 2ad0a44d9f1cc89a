import { createRenderer } from "../../../../core/channels/renderer.ts";
import { DRAWN } from "../../../../core/links/inert.ts";
import { splitChecked } from "../../../../core/links/pieces.ts";
import { writeMarkdown } from "../../../../core/markdown/write.ts";
import { atOnce } from "../../../../core/pausable.ts";
import { withoutTeamMentions } from "./team-mentions.ts";

/** GitHub takes 65,536 characters. The rest is room for a marker and a notice. */
const MAX_TEXT_LENGTH = 65_300;
const MAX_FILE_NAME_LENGTH = 200;

export const renderer = createRenderer(function* (markdown) {
  const quiet = withoutTeamMentions(markdown);
  yield;
  return yield* splitChecked(quiet, (part) => part.length <= MAX_TEXT_LENGTH);
});

/** Bodies that GitHub takes, and at least one. */
export function renderParts(markdown: string): [string, ...string[]] {
  const [first = "", ...rest] = renderer.partsOf(markdown);
  return [first, ...rest];
}

/** For a message that is edited in place, and so must stay one comment. */
export function renderOne(markdown: string): string {
  const [first, ...rest] = renderParts(markdown);
  return rest.length > 0 ? `${first}\n\n_Shortened to fit in one comment._` : first;
}

/** An App cannot attach a file, so its text is folded away in as many comments as it needs. */
export function renderFile(name: string, text: string): string[] {
  const shown = name.slice(0, MAX_FILE_NAME_LENGTH).replace(/[&<>\r\n]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const fold = (code: string) => `<details><summary><code>${shown}</code></summary>\n\n${code.trim()}\n\n</details>`;
  const ending = name.match(/\.(\w{1,12})$/)?.[1] ?? "";
  const code = writeMarkdown({
    type: "code",
    lang: DRAWN.test(ending) ? null : ending,
    value: text.replace(/\n$/, ""),
  });
  return atOnce(splitChecked(code, (part) => fold(part).length <= MAX_TEXT_LENGTH)).map(fold);
}
