import { z } from "zod";

// Webhooks and the REST API share these shapes. Only the fields in use are read.

/** Some ids pass 2^53, so all are kept as text. */
export const id = z.union([z.number(), z.bigint(), z.string().regex(/^\d+$/)]).transform(String);

export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");

/** A few payloads give seconds since 1970. */
export const time = z
  .union([z.string(), z.number().transform((seconds) => seconds * 1000)])
  .transform((value) => new Date(value))
  .pipe(z.date());

export const timestamp = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+/, "");

export const account = z.object({ login: z.string(), id: id.optional().catch(undefined), type: z.string().optional() });

/** Null stands for a deleted account. */
export const user = account.nullish().transform((value) => value ?? { login: "ghost" });

/** It goes into routes and clone URLs as it is. */
export const fullName = z.string().regex(/^[\w-][\w.-]*\/(?!\.\.?$)[\w.-]+$/);

export const repository = z.object({
  id,
  full_name: fullName,
  private: z.boolean().optional(),
  visibility: z.string().optional(),
  updated_at: time.nullish(),
});

/** As its name. GitHub's description of its API allows each of these forms. */
const label = z.union([z.object({ name: text }).transform(({ name }) => name), text]);

/** An issue, a pull request in either of its two shapes, or with a `category` a discussion. */
export const item = z.object({
  node_id: text,
  number: z.int32(),
  title: text,
  body: text,
  user,
  author_association: z.string().nullish(),
  state: z.string().optional(),
  labels: z.array(label).nullish(),
  html_url: z.string(),
  created_at: time,
  updated_at: time,
  pull_request: z.object({ merged_at: z.string().nullish() }).nullish(),
  merged_at: z.string().nullish(),
  head: z.unknown().optional(),
  category: z.object({ name: z.string() }).nullish(),
});

const side = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id }).nullish() });

export const pull = item.extend({
  draft: z.boolean().default(false),
  base: side,
  head: side,
  changed_files: z.number().default(0),
});

export const comment = z.object({
  id,
  node_id: text,
  body: text,
  user,
  author_association: z.string().nullish(),
  html_url: z.string(),
  created_at: time,
  updated_at: time.nullish(),
});

export const reviewComment = comment.extend({
  in_reply_to_id: id.nullish(),
  pull_request_review_id: id.nullish(),
  path: text,
  line: z.number().nullish(),
  diff_hunk: text,
  reactions: z.object({ "+1": z.number(), "-1": z.number() }).partial().nullish(),
});

export const review = z.object({
  id,
  node_id: text,
  body: text,
  user,
  author_association: z.string().nullish(),
  html_url: z.string(),
  state: z.string().toLowerCase(),
  commit_id: z.string().nullish(),
  submitted_at: time.nullish(),
});

export type User = z.infer<typeof user>;
export type RepositoryData = z.infer<typeof repository>;
export type ItemData = z.infer<typeof item>;
export type PullData = z.infer<typeof pull>;
export type Comment = z.infer<typeof comment>;
export type ReviewComment = z.infer<typeof reviewComment>;
export type Review = z.infer<typeof review>;
