import { OutsideError } from "../../core/errors/outside-error.ts";
import type { Repository } from "../../core/forge/repository.ts";
import { joinPlace } from "../../core/places/places.ts";
import { clip, paragraphs } from "../../core/text.ts";
import { quoted } from "../../workers/agent/quote.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { openPlace } from "../../workers/tools/context.ts";
import { noteAddresses } from "../../workers/tools/reading.ts";

type Template = { path: string; text: string };

const FOLDERS = [".github/", "", "docs/"];
const NAME = /^pull_request_template(?:\.(?:md|markdown|txt))?$/;
const ONE_OF_SEVERAL = /^pull_request_template\/[^/]+\.(?:md|markdown|txt)$/;
const MAX_TEMPLATES = 6;
const MAX_LENGTH = 8000;

/** The one that GitHub fills a new pull request with, or else those of a folder, of which the author chooses one. */
export function templatePaths(paths: string[]): string[] {
  const fitting = (name: RegExp) =>
    FOLDERS.flatMap((folder) =>
      paths.filter(
        (path) => path.toLowerCase().startsWith(folder) && name.test(path.slice(folder.length).toLowerCase()),
      ),
    );
  const [usual] = fitting(NAME);
  return usual ? [usual] : fitting(ONE_OF_SEVERAL).slice(0, MAX_TEMPLATES);
}

async function templatesIn(repository: Repository): Promise<Template[]> {
  const sha = await repository.resolve();
  const read = async (path: string) => ({ path, text: (await repository.read(sha, path))?.trim() ?? "" });
  return Promise.all(templatePaths(await repository.files(sha)).map(read));
}

/** From the default branch, or else from the owner's public `.github` repository. One that cannot be read is none. */
async function findTemplates(context: SessionContext): Promise<Template[]> {
  const { forge, place } = await openPlace(context);
  try {
    const own = await templatesIn(forge.repository(place));
    const shared = own.length === 0 ? await forge.describe(place.name.replace(/\/.*/, "/.github")) : undefined;
    if (shared?.visibility !== "public") return own;
    return await templatesIn(forge.repository(await joinPlace(context.services.store.db, shared)));
  } catch (error) {
    if (!(error instanceof OutsideError) || error.isPassing) throw error;
    return [];
  }
}

function shown(context: SessionContext, templates: Template[]): string {
  const texts = templates.map(
    ({ path, text }) => `${path}:\n${quoted(clip(text, MAX_LENGTH / Math.min(templates.length, 3)))}`,
  );
  noteAddresses(context, texts.join("\n"));
  return paragraphs(
    `Fill in ${templates.length > 1 ? "the one that fits" : "this"} as a new pull request's body. Keep its headings, leave out its comments, and tick only what is true.`,
    ...texts,
  );
}

export async function showTemplates(context: SessionContext): Promise<string | undefined> {
  const templates = (await findTemplates(context)).filter(({ text }) => text);
  return templates.length > 0 ? paragraphs("## The pull request template", shown(context, templates)) : undefined;
}

const plain = (text: string) => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");

/** Many templates say to delete what does not apply, so half of its headings will do, or with none half of its boxes. */
export function follows(body: string, template: string): boolean {
  const text = template.replace(/<!--.*?(?:-->|$)|```.*?```/gs, "");
  const lines = (pattern: RegExp) => Array.from(text.matchAll(pattern), ([line]) => plain(line)).filter(Boolean);
  const headings = lines(/^#{1,6}[ \t].+|^\*\*.+\*\*:?[ \t]*$|^.+(?=\r?\n(?:={3,}|-{3,})[ \t]*$)/gm);
  const marks = headings.length > 0 ? headings : lines(/(?<=^[ \t]*[-*+] \[ \] ).+/gm);
  const written = body.split("\n").map((line) => `${plain(line.replace(/^\s*[-*+] \[[ xX]\]/, ""))} `);
  return marks.filter((mark) => written.some((line) => line.startsWith(`${mark} `))).length >= marks.length / 2;
}

export async function requireTemplate(context: SessionContext, body: string): Promise<void> {
  // A Run has no model to try again. Its writer was shown the template.
  if (context.session.kind === "run") return;
  const templates = await findTemplates(context);
  if (templates.length === 0 || templates.some(({ text }) => follows(body, text))) return;
  throw new ToolError(
    paragraphs("Nothing was pushed, as the body does not follow the repository's template.", shown(context, templates)),
  );
}
