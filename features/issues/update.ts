import { z } from "zod";
import { changesOf } from "../../core/effects/done.ts";
import type { Edit } from "../../core/effects/effect.ts";
import { type Item } from "../../core/forge/forge.ts";
import type { Place } from "../../core/places/places.ts";
import { paragraphs } from "../../core/text.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { type Act, type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { findBranch } from "../../workers/tools/branches.ts";
import { awaitedWrite, confidence, number, openPlace, repo, threadIn } from "../../workers/tools/context.ts";
import { milestoneNamed, reviewersNamed } from "./named.ts";

const name = z.string().trim().min(1).max(255);
const names = z.array(name).max(15).default([]);

const args = z.object({
  number,
  title: z.string().trim().min(1).max(256).optional(),
  body: z
    .string()
    .trim()
    .min(1)
    .max(60_000)
    .optional()
    .describe(
      "The whole new description: read the old one, and keep what holds, such as `Fixes #1`. Heddle's own marked parts are kept as they are.",
    ),
  draft: z.boolean().optional().describe("false marks it ready for review."),
  base: name.optional().describe("The branch to merge into. No commit is moved."),
  reviewers: names.describe('To ask for a review: logins, and teams such as "backend team".'),
  remove_reviewers: names,
  milestone: name.optional().describe('Its name, or "none".'),
  repo,
  confidence: confidence.default(1),
});

type Args = z.infer<typeof args>;

/** Everything is looked up first, so that one wrong name changes nothing. */
async function editOf(given: Args, context: SessionContext): Promise<Edit> {
  const { number, title, body: text, draft, base, reviewers, remove_reviewers: removed, milestone } = given;
  const where = { ...(await openPlace(context, given.repo)), isPublic: context.session.visibility === "public" };
  const { kind, state, author } = await where.forge.item(where.place, number);
  if (kind === "discussion") throw new ToolError(`#${number} is a discussion, in which you can only comment.`);
  if (draft !== undefined || base || reviewers.length + removed.length > 0) {
    if (kind !== "pull") throw new ToolError(`#${number} is an issue, which has only a title, a body and a milestone.`);
    if (state !== "open")
      throw new ToolError(`#${number} is ${state}, so only its title, body and milestone can change.`);
  }
  const edit = {
    title,
    text,
    milestone: milestone === "none" ? null : milestone ? await milestoneNamed(where, milestone) : undefined,
    base: base && (await findBranch(context.services, where.place, base)).name,
    draft,
    ask: await reviewersNamed(where, reviewers),
    withdraw: await reviewersNamed(where, removed),
  };
  if (edit.ask?.people.some((login) => login.toLowerCase() === author.toLowerCase()))
    throw new ToolError(`${author} opened #${number}, and so cannot be asked to review it.`);
  if (changesOf(edit).length === 0) throw new ToolError("Name something to change.");
  return edit;
}

const headline = ({ number }: Args, place: Place, edit: Edit) =>
  `Change ${place.name}#${number}: ${changesOf(edit).join("; ")}`;

/** The closed lists are the repository's branches, milestones, collaborators and teams. */
async function weighed(given: Args, place: Place, context: SessionContext): Promise<Act> {
  if (given.title || given.body) return "words";
  const isOwnThread = place.id === context.thread.placeId && given.number === context.thread.number;
  return { choice: headline(given, place, await editOf(given, context)), isOwnThread };
}

export const updatePullRequest = tool({
  name: "update_pull_request",
  doing: "Changing its details",
  radius: "write",
  description: "Changes a pull request, or an issue's title, body or milestone. Give only what is to change.",
  args,
  target: async (given, context) => (await openPlace(context, given.repo)).place,
  show: async (given, place, context) =>
    paragraphs(
      headline(given, place, await editOf(given, context)),
      given.title && `Title: ${given.title}`,
      given.body,
    ),
  whenExposed: weighed,
  run: async (given, context) =>
    awaitedWrite(context, await threadIn(context, given), { kind: "edit", ...(await editOf(given, context)) }),
});

/** Whether Heddle has replaced its description, which is then a model's words under its author's name. */
export async function isRewritten({ services }: SessionContext, { thread }: Item): Promise<boolean> {
  const rows = await services.store.db.read`
    SELECT FROM "Effect" WHERE "threadId" = (SELECT id FROM "Thread" WHERE key = ${thread.key})
      AND content ->> 'kind' = 'edit' AND content ->> 'text' IS NOT NULL`;
  return rows.length > 0;
}
