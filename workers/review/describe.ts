import type { Tx } from "../../core/database/store.ts";
import { createEffect } from "../../core/effects/effects.ts";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import { counted, paragraphs } from "../../core/text.ts";
import { openPlace, type SessionContext } from "../tools/context.ts";
import { openPull } from "../tools/reading.ts";
import { showFile } from "./diff.ts";
import { intoParts } from "./parts.ts";
import { quotedDiff } from "./plan.ts";
import { pinScope, scopeOf } from "./scope.ts";
import { leaveOut } from "./skip.ts";

export const DESCRIBER = "describer";

/** Puts the diff before a describer, which a weak model might never ask for. */
export async function showChangeToDescriber(context: SessionContext): Promise<void> {
  const { services, thread, role, journal } = context;
  if (role.name !== DESCRIBER || thread.kind !== "pull" || !thread.number || scopeOf(journal)) return;
  const { forge, place } = await openPlace(context);
  const [{ head }, files] = await Promise.all([
    openPull(context, forge, place, thread.number),
    forge.changedFiles(place, thread.number),
  ]);
  const shown = leaveOut(files, []).kept.map((file) => ({ path: file.path, text: showFile(file) }));
  const [part = []] = intoParts(shown, services.models.limits(role.tier).contextTokens / 3);
  const rest = files.length - part.length;
  const more = rest > 0 && `Not shown: ${counted(rest, "file")}. \`read_diff\` has them.`;
  journal.add(pinScope(head), { kind: "input", text: paragraphs(quotedDiff(part.map(({ text }) => text)), more) });
  await journal.commit();
}

/** Work that no trusted person asked for may only reply, so its description is an ordinary comment. */
export const writesDescription = ({ role, thread, session }: SessionContext): boolean =>
  role.name === DESCRIBER && thread.kind === "pull" && hasTrustedRequester(session);

export const publishDescription = (tx: Tx, { origin }: SessionContext, text: string) =>
  createEffect(tx, origin, { kind: "description", text });
