import type { Write } from "../../../../core/channels/channel.ts";
import type { EffectContent, InlineComment, Sent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { joinChecked } from "../../../../core/links/pieces.ts";
import { ignoring } from "./errors.ts";
import { mark, markerOf, withoutForgedMarker } from "./marker.ts";
import { review, reviewComment } from "./payloads.ts";
import { commentWrite, findComment, findMarked, posted, remove, type Sending, sentIn } from "./posts.ts";
import { renderParts } from "./render.ts";
import { withoutTeamMentions } from "./team-mentions.ts";
import { isSelf } from "./threads.ts";

type ReviewContent = Extract<EffectContent, { kind: "review" }>;

/** Ends a review whose inline comments were refused, and are too long to join its body. */
const FOLLOWS = "\n\n_The comments on particular lines follow below._";

const reviewsPath = ({ thread }: Sending) => `pulls/${thread.number}/reviews`;

export function reviewWrites(sending: Sending, content: ReviewContent): Write[] {
  const [body, ...rest] = renderParts(content.text);
  const folded = content.comments.map(fold);
  const [whole, ...over] = renderParts(joinChecked([body, ...folded]));
  const spilled = over.length > 0 ? renderParts(joinChecked(folded)) : [];
  return [
    reviewWrite(sending, content, body, spilled.length > 0 ? body + FOLLOWS : whole),
    ...rest.map((text, index) => commentWrite(sending, 1 + index, text)),
    ...spilled.map((text, index) => spillWrite(sending, 1 + rest.length + index, text)),
  ];
}

function fold({ path, line, startLine, text }: InlineComment): string {
  const lines = startLine && startLine < line ? `lines ${startLine}–${line}` : `line ${line}`;
  return `---\n\n\`${path.replace(/[`\r\n]/g, " ")}\`, ${lines}:\n\n${text}`;
}

function anchor({ path, line, startLine, text }: InlineComment) {
  const range = startLine && startLine < line ? { start_line: startLine, start_side: "RIGHT" } : {};
  return { path, line, side: "RIGHT", ...range, body: withoutForgedMarker(withoutTeamMentions(text)) };
}

function reviewWrite(sending: Sending, content: ReviewContent, body: string, foldedBody: string): Write {
  const { client, effect } = sending;
  const asComment = commentWrite(sending, 0, foldedBody);

  async function submit(text: string, comments: InlineComment[], signal: AbortSignal): Promise<Sent | undefined> {
    const body = mark(markerOf(effect.id, 0), text);
    const event = content.approve ? "APPROVE" : "COMMENT";
    const parameters = { event, commit_id: content.sha, body, comments: comments.map(anchor) };
    const call = { parameters, schema: posted, signal };
    const made = await client.write("POST", `/${reviewsPath(sending)}`, call).catch(ignoring("invalid"));
    return made && sentIn(reviewsPath(sending), made);
  }

  return {
    recovery: "look_up",
    // A 422 does not say what was wrong: a pending review, one of the anchors, or a commit that was force-pushed away.
    async send(signal) {
      let sent = await submit(body, content.comments, signal);
      if (!sent && (await clearPending(sending, signal))) sent = await submit(body, content.comments, signal);
      if (!sent && content.comments.length > 0) sent = await submit(foldedBody, [], signal);
      return sent ?? asComment.send(signal);
    },
    find: async () => (await findReview(sending))?.sent,
    retract: (sent) => (sent.id.startsWith(reviewsPath(sending)) ? blank(sending, sent) : asComment.retract(sent)),
  };
}

/** A plan is the same each time, so it holds these whether or not the review turns out to need them. */
function spillWrite(sending: Sending, part: number, text: string): Write {
  const write = commentWrite(sending, part, text);
  const unneeded = { id: "" };
  return {
    ...write,
    async send(signal) {
      const found = await findReview(sending);
      if (!found) throw new OutsideError("unreachable", "GitHub does not list the review yet");
      return found.body.endsWith(FOLLOWS) ? write.send(signal) : unneeded;
    },
    retract: async (sent) => (sent.id === unneeded.id ? undefined : write.retract(sent)),
  };
}

const listReviews = (sending: Sending) => sending.client.list(`/${reviewsPath(sending)}`, review.array());

async function findReview(sending: Sending) {
  const submitted = (await listReviews(sending)).filter(({ state }) => state !== "pending");
  const found = await findMarked(sending, submitted, 0);
  return found ? { sent: sentIn(reviewsPath(sending), found), body: found.body } : findComment(sending, 0);
}

async function clearPending(sending: Sending, signal: AbortSignal): Promise<boolean> {
  const slug = await sending.identity.slug();
  const pending = (await listReviews(sending)).find(({ state, user }) => state === "pending" && isSelf(user, slug));
  if (pending) await remove(sending.client, sentIn(reviewsPath(sending), pending).id, signal);
  return pending !== undefined;
}

/** A submitted review cannot be deleted, only emptied. */
async function blank({ client, thread }: Sending, sent: Sent): Promise<void> {
  await client.write("PUT", `/${sent.id}`, { parameters: { body: "_Withdrawn as a duplicate._" }, schema: posted });
  for (const comment of await client.list(`/pulls/${thread.number}/comments`, reviewComment.array())) {
    if (sent.id.endsWith(`/${comment.pull_request_review_id}`)) await remove(client, `pulls/comments/${comment.id}`);
  }
}
