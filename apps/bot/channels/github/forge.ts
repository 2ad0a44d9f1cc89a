import { z } from "zod";
import type { Forge, Item, ItemQuery, Remark } from "../../../../core/forge/forge.ts";
import type { ChangedFile } from "../../../../core/forge/repository.ts";
import type { Place } from "../../../../core/places/places.ts";
import type { Api, Client } from "./api.ts";
import type { App } from "./app.ts";
import { createChecks } from "./checks.ts";
import { createChoices } from "./choices.ts";
import { ignoring } from "./errors.ts";
import { createHappenings } from "./happenings.ts";
import { saysSomething, toLineRemark, toRemark, writingOf } from "./messages.ts";
import * as payloads from "./payloads.ts";
import { reviewThreads } from "./review-threads.ts";
import { asIncoming, itemThread, labelsOf, placeOf } from "./threads.ts";

const MAX_REMARKS_OF_A_KIND = 300;
const MAX_SEARCH_LENGTH = 200;
const MAX_SEARCH_RESULTS = 100;

const STATUSES: Record<string, ChangedFile["status"]> = {
  added: "added",
  copied: "added",
  removed: "removed",
  renamed: "renamed",
};

const label = z.object({ name: z.string(), description: payloads.text });
const changedFile = z
  .object({
    filename: z.string(),
    previous_filename: payloads.text,
    status: z.string(),
    patch: payloads.text,
    changes: z.number().default(0),
  })
  .transform((file) => ({
    path: file.filename,
    previousPath: file.previous_filename || undefined,
    status: STATUSES[file.status] ?? "modified",
    patch: file.patch || undefined,
    isTooLarge: (!file.patch && file.changes > 0) || undefined,
  }));

type Given = Pick<Forge, "canRead" | "repository"> & { slug: () => Promise<string> };

export function createForge(app: Pick<App, "installationOf">, api: Api, { slug, ...given }: Given): Forge {
  return {
    ...given,
    ...createChecks(api),
    ...createHappenings(api, slug),
    ...createChoices(api),
    labels: (place) => api.of(place).list("/labels", label.array()),
    async describe(name) {
      const installation = payloads.fullName.safeParse(name).success && (await app.installationOf(name));
      if (!installation) return undefined;
      const found = await api.at({ name, installation }).get("", payloads.repository).catch(ignoring("not_found"));
      return found && placeOf(found, installation);
    },
    findItems: async (place, query) => findItems(api.of(place), await slug(), place, query),
    item: async (place, number) =>
      toItem(await slug(), place, await api.of(place).get(`/issues/${number}`, payloads.item)),
    discussion: async (place, number) => discussion(api.of(place), await slug(), number),
    async pull(place, number) {
      const pull = await api.of(place).get(`/pulls/${number}`, payloads.pull);
      const { base, head } = pull;
      return {
        ...toItem(await slug(), place, pull),
        draft: pull.draft,
        base: { ref: base.ref, sha: base.sha },
        head: { ref: head.ref, sha: head.sha, isFork: head.repo?.id !== base.repo?.id },
        fileCount: pull.changed_files,
      };
    },
    changedFiles: (place, number) => api.of(place).list(`/pulls/${number}/files`, changedFile.array()),
    reviewThreads: async (place, pull) => reviewThreads(api.of(place), await slug(), place, pull),
  };
}

function toItem(slug: string, place: Place, item: payloads.ItemData): Item {
  const thread = itemThread(asIncoming(place), item);
  const { text, ...writer } = writingOf(slug, item);
  const isMerged = item.merged_at ?? item.pull_request?.merged_at;
  return {
    kind: thread.kind === "pull" ? "pull" : "issue",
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

/** Within quotation marks nothing is a qualifier or an operator. */
const quoted = (text: string): string => `"${text.replace(/["\\\s]+/g, " ").trim()}"`;

async function findItems(client: Client, slug: string, place: Place, query: ItemQuery): Promise<Item[]> {
  const { words = "", kind, state, label, author, limit } = query;
  const terms = [
    `repo:${place.name}`,
    state && `state:${state}`,
    label && `label:${quoted(label)}`,
    author && `author:${author.replace(/^(.+)\[bot]$/, "app/$1").replace(/[^\w/-]/g, "")}`,
    ...(words.slice(0, MAX_SEARCH_LENGTH).match(/[^\s"\\]+/g) ?? []).map(quoted),
  ].filter(Boolean);
  // GitHub may refuse an App's search that names neither kind.
  const searches = (kind ? [kind] : ["issue", "pull"]).map((each) =>
    client.search(payloads.item, {
      q: [each === "pull" ? "is:pr" : "is:issue", ...terms].join(" "),
      sort: "updated",
      per_page: Math.min(limit, MAX_SEARCH_RESULTS),
    }),
  );
  const isHere = (url: string) => url.split("/").slice(-4, -2).join("/").toLowerCase() === place.name.toLowerCase();
  return (await Promise.all(searches))
    .flat()
    .filter(({ html_url }) => isHere(html_url))
    .map((item) => toItem(slug, place, item))
    .sort((a, b) => b.updatedAt.getTime() - a.updatedAt.getTime() || b.number - a.number)
    .slice(0, limit);
}

async function discussion(client: Client, slug: string, number: number): Promise<Remark[]> {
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
