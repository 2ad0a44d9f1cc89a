import { z } from "zod";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Item, Remark } from "../../../../core/forge/forge.ts";
import type { Place } from "../../../../core/places/places.ts";
import type { Client } from "./api.ts";
import { readDiscussion } from "./discussions.ts";
import { ignoring, isKind } from "./errors.ts";
import { saysSomething, toLineRemark, toRemark, writingOf } from "./messages.ts";
import * as payloads from "./payloads.ts";
import { asIncoming, itemThread, labelsOf } from "./threads.ts";

const MAX_REMARKS_OF_A_KIND = 300;

export function toItem(slug: string, place: Place, item: payloads.ItemData): Item {
  const thread = itemThread(asIncoming(place), item);
  const { text, ...writer } = writingOf(slug, item);
  const isMerged = item.merged_at ?? item.pull_request?.merged_at;
  return {
    kind: thread.kind === "pull" || thread.kind === "discussion" ? thread.kind : "issue",
    number: item.number,
    title: item.title,
    body: text,
    state: isMerged ? "merged" : item.state === "closed" ? "closed" : "open",
    author: item.user.login,
    writer,
    labels: labelsOf(item),
    url: item.html_url,
    updatedAt: item.updated_at,
    thread,
  };
}

/** Discussions take their numbers from the same row as issues, and REST does not know them. */
const orInDiscussion = (client: Client, number: number, most: number) => async (error: unknown) => {
  if (!isKind(error, "not_found")) throw error;
  return readDiscussion(client, number, most).catch((failure: unknown) => {
    if (!isKind(failure, "not_found", "permission")) throw failure;
    const rest =
      failure.kind === "permission" ? `, and discussions cannot be read. ${failure.message}` : ", nor a discussion";
    throw new OutsideError("not_found", `#${number} is no issue or pull request${rest}`);
  });
};

export async function readItem(client: Client, slug: string, place: Place, number: number): Promise<Item> {
  const found = client.get(`/issues/${number}`, payloads.item).then((item) => ({ item }));
  return toItem(slug, place, (await found.catch(orInDiscussion(client, number, 1))).item);
}

export async function readRemarks(client: Client, slug: string, number: number): Promise<Remark[]> {
  const found = await remarksOnIssue(client, slug, number).catch(orInDiscussion(client, number, MAX_REMARKS_OF_A_KIND));
  if (Array.isArray(found)) return found;
  return found.comments.map(({ replyTo, isAnswer, ...row }) => {
    const remark = toRemark(slug, row);
    return { ...remark, replyTo, text: isAnswer ? `(the accepted answer) ${remark.text}` : remark.text };
  });
}

async function remarksOnIssue(client: Client, slug: string, number: number): Promise<Remark[]> {
  const latest = { last: MAX_REMARKS_OF_A_KIND };
  // An issue has no such lists.
  const ofPull = <Row>(list: string, row: z.ZodType<Row>) =>
    client.list(`/pulls/${number}/${list}`, row.array(), latest).catch(ignoring("not_found"));
  const [comments, reviews = [], reviewComments = []] = await Promise.all([
    client.list(`/issues/${number}/comments`, payloads.comment.array(), latest),
    ofPull("reviews", payloads.review),
    ofPull("comments", payloads.reviewComment),
  ]);
  const verdicts = reviews.filter(saysSomething).map((review) => {
    const remark = toRemark(slug, { ...review, created_at: review.submitted_at ?? new Date() });
    return review.state === "commented" ? remark : { ...remark, text: `(${review.state}) ${remark.text}`.trim() };
  });
  const onLines = reviewComments.map((row) => toLineRemark(slug, row));
  return [...comments.map((row) => toRemark(slug, row)), ...verdicts, ...onLines].sort(
    (a, b) => a.sentAt.getTime() - b.sentAt.getTime(),
  );
}
