import { createEffect } from "../../core/effects/effects.ts";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import { counted, paragraphs } from "../../core/text.ts";
import type { Kind } from "../../workers/feature/kind.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { openSession } from "../../workers/session/prompt.ts";
import { openPlace } from "../../workers/tools/context.ts";
import { openPull, pinScope, scopeOf } from "../../workers/tools/reading.ts";
import { leaveOut, showFile } from "../code/index.ts";
import { intoParts } from "./parts.ts";
import { quotedDiff } from "./plan.ts";

export const DESCRIBER = "describer";

/** Puts the diff before a describer, which a weak model might never ask for. */
async function showChange(context: SessionContext): Promise<void> {
  const { services, thread, role, journal } = context;
  await openSession(context);
  if (thread.kind !== "pull" || !thread.number || scopeOf(journal)) return;
  const { forge, place } = await openPlace(context);
  const [{ head }, files] = await Promise.all([
    openPull(context, forge, place, thread.number),
    forge.changedFiles(place, thread.number),
  ]);
  const shown = (await leaveOut(files, [])).kept.map((file) => ({ path: file.path, text: showFile(file) }));
  const [part = []] = intoParts(shown, services.models.limits(role.tier).contextTokens / 3);
  const rest = files.length - part.length;
  const more = rest > 0 && `Not shown: ${counted(rest, "file")}. \`read_diff\` has them.`;
  journal.add(pinScope(head), { kind: "input", text: paragraphs(quotedDiff(part.map(({ text }) => text)), more) });
  await journal.commit();
}

/** In a description, "Fixes #1" would close that issue at the merge. That is the author's to say. */
const closingNothing = (text: string) =>
  text.replace(
    /\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[\s:*_]{1,8})(?=[\w./-]{0,140}#\d|GH-\d|[<[]|https?:)/gi,
    "$1issue ",
  );

export const description: Kind = {
  takes: ({ name }) => name === DESCRIBER,
  open: showChange,
  // Work that no trusted person asked for may only reply, so its description is an ordinary comment.
  end: ({ thread, session, origin }, report) =>
    report.do === "answer" && thread.kind === "pull" && hasTrustedRequester(session)
      ? {
          ...report,
          publish: (tx) => createEffect(tx, origin, { kind: "description", text: closingNothing(report.text) }),
        }
      : report,
};
