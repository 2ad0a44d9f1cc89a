import { isDeepStrictEqual } from "node:util";
import type { Db } from "../database/client.ts";
import { json } from "../database/statements.ts";
import type { Effect, EffectContent } from "../effects/effect.ts";
import type { Services } from "../services.ts";
import type { Thread } from "../threads/threads.ts";
import { type IsAllowed, inertMarkdown, inertText } from "./inert.ts";
import { underLinkRule } from "./rule.ts";

/** A chat shows these with their links. Any other file is code or data, and must stay as it is. */
const MARKDOWN = /\.(?:md|markdown|mdx|mdown|mkd)$/i;
const TEXT = /^[^.]*$|\.(?:txt|text)$/i;
/** A tap opens these as a page, which can reach out in more ways than any check could find. */
const PAGE = /\.(?:[sx]?html?|xht|mht(?:ml)?|svgz?|xml|xslt?|url|webloc|rtf|eml|ics)\.*$/i;

function inertFile({ name, text }: { name: string; text: string }, isAllowed: IsAllowed) {
  if (MARKDOWN.test(name)) return { text: inertMarkdown(text, isAllowed) };
  if (TEXT.test(name)) return { text: inertText(text, isAllowed) };
  return { name: PAGE.test(name) ? `${name}.txt` : name };
}

/** By the names of its fields, so that a new kind of Effect is checked too. */
function inertContent(content: EffectContent, isAllowed: IsAllowed): EffectContent {
  if (content.kind === "file") return { ...content, ...inertFile(content, isAllowed) };
  if (content.kind === "message" && content.approved) return content;
  const inert = <Part extends { text: string }>(part: Part) => ({ ...part, text: inertMarkdown(part.text, isAllowed) });
  return {
    ...content,
    ...("text" in content && content.text && { text: inertMarkdown(content.text, isAllowed) }),
    ...("title" in content && content.title && { title: inertText(content.title, isAllowed) }),
    ...("comments" in content && { comments: content.comments.map(inert) }),
  };
}

/** Where it goes, where it was asked for, and where the work was done. */
async function threadsOf(db: Db, { threadId, eventId, journalId }: Effect): Promise<string[]> {
  const rows = await db.read<{ threadId: string | null }>`
    SELECT "threadId" FROM "Event" WHERE id = ${eventId} UNION SELECT "threadId" FROM "Session" WHERE id = ${journalId}`;
  return [threadId, ...rows.flatMap((row) => row.threadId ?? [])];
}

/** Stores what may be sent in place of what was written, so that all its parts and every retry say the same. */
export async function withInertLinks(services: Services, effect: Effect, { place }: Thread): Promise<Effect> {
  if (effect.state !== "pending" || effect.sent.length > 0) return effect;
  const { db } = services.store;
  const content = await underLinkRule(services, { place, threadIds: () => threadsOf(db, effect) }, (isAllowed) =>
    inertContent(effect.content, isAllowed),
  );
  if (isDeepStrictEqual(content, effect.content)) return effect;
  await db.write`
    UPDATE "Effect" SET content = ${json(content)} WHERE id = ${effect.id} AND content = ${json(effect.content)}::jsonb`;
  return { ...effect, content };
}
