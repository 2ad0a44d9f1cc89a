import { OutsideError } from "../../core/errors/outside-error.ts";
import { clip, paragraphs } from "../../core/text.ts";
import { quoted } from "../../workers/agent/quote.ts";
import { type RouterContext } from "../../workers/feature/router-tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { roomFor } from "../../workers/session/inbox.ts";
import { guidanceFor, sourcesAt } from "../review/index.ts";
import { whyNoRunner } from "../runners/index.ts";
import { showTemplates } from "./templates.ts";
import { forgeOf } from "./workspace.ts";

const MAX_LIST_LENGTH = 4000;

/** What a Role that edits would spend its first turn fetching. A pull request's author cannot write to its source. */
export async function openCoding(context: SessionContext): Promise<string | undefined> {
  const repository = forgeOf(context)?.repository(context.thread.place);
  if (!repository || !context.role.tools.includes("edit_file")) return;
  try {
    const sha = await repository.resolve();
    const paths = await repository.files(sha);
    const most = Math.floor(Math.min(MAX_LIST_LENGTH, roomFor(context) / 4));
    const isShort = paths.join("\n").length <= most;
    const list = isShort ? paths : [...new Set(paths.map((path) => path.replace(/\/.*/s, "/")))];
    return paragraphs(
      await guidanceFor([], { paths, sources: sourcesAt(repository, sha) }, {}, roomFor(context) / 2),
      "## The default branch's files (information only)",
      quoted(clip(list.join("\n"), most)),
      context.thread.kind !== "pull" && (await showTemplates(context)),
    );
  } catch (error) {
    // Its tools can fetch the same, and will say what is wrong.
    if (!(error instanceof OutsideError)) throw error;
  }
}

/** From a chat, code is changed by a Session in the repository, which may have a Runner where the chat has none. */
export async function tellOfNoRunner({ services, thread: { place } }: RouterContext): Promise<string | undefined> {
  const isRepository = services.channels.get(place.channel)?.forge !== undefined;
  const why = await whyNoRunner(services, { place, from: place, isRepository });
  return why && `No code can be ${isRepository ? "run or changed" : "run"} here. ${why}`;
}
