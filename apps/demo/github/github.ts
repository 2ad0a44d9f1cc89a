import { createHmac, generateKeyPairSync, randomUUID } from "node:crypto";
import { structuredPatch } from "diff";
import type { Heddle } from "../heddle.ts";
import { BASE, HEAD } from "./git.ts";
import { CHANGED_FILES, MAIN_FILES, REPOSITORY } from "./project.ts";

export const [ADA, GRACE, BOT] = ["ada-simulated", "grace-simulated", "heddle[bot]"];

export const CHANGES = Object.entries(CHANGED_FILES).map(([filename, text]) => {
  const { hunks } = structuredPatch("", "", MAIN_FILES[filename] ?? "", text);
  const lines = hunks.flatMap((at) => [
    `@@ -${at.oldStart},${at.oldLines} +${at.newStart},${at.newLines} @@`,
    ...at.lines,
  ]);
  return { filename, status: "modified", patch: lines.join("\n") };
});

type Written = { body: string; path?: string; line?: number };
export type Said = Written & { number: number; html_url: string; user: { login: string } };
/** An issue or, with a `head`, a pull request. */
type Item = Said & { title: string; state: string; head?: object; created_at: string; updated_at: string };
/** A `line` is a review's comment on the diff. */
export type PostKind = "comment" | "review" | "line";
type Post = Said & { kind: PostKind; isDeleted?: true };

const now = () => new Date().toISOString();

const stamped = (login: string) => ({
  user: { login, type: login === BOT ? "Bot" : "User" },
  created_at: now(),
  updated_at: now(),
});

/** A GitHub of one public repository. What it holds is in the shapes of the REST API. */
export class GitHub {
  readonly items: Item[] = [];
  readonly posts: Post[] = [];
  readonly repository = { id: 1, full_name: REPOSITORY, private: false, visibility: "public" };
  readonly settings;
  readonly duplicate: Item;

  constructor(
    private readonly url: string,
    private readonly heddle: Heddle,
  ) {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    this.settings = {
      APP_ID: "1",
      PRIVATE_KEY: privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
      WEBHOOK_SECRET: randomUUID(),
      GITHUB_API_URL: `${url}/api/v3`,
    };
    this.open(GRACE, "CI takes ten minutes", "In the last run, `npm ci` took 6 min 40 s and `npm test` 3 min 10 s.");
    this.duplicate = this.open(ADA, "Builds are slow", "I wait ten minutes for every push.");
  }

  open(by: string, title: string, body: string, kind: "issues" | "pull" = "issues"): Item {
    const number = this.items.length + 1;
    const [base, head] = [BASE, HEAD].map(({ ref, sha }) => ({ ref, sha, repo: this.repository }));
    const item = {
      ...stamped(by),
      ...(kind === "pull" && { pull_request: {}, base, head, changed_files: CHANGES.length }),
      number,
      title,
      body,
      state: "open",
      html_url: `${this.url}/${REPOSITORY}/${kind}/${number}`,
    };
    this.items.push(item);
    return item;
  }

  post(by: string, { number, html_url }: Item, kind: PostKind, written: Written): Post {
    const id = this.posts.length + 1;
    const post = { ...written, ...stamped(by), id, number, kind, state: "commented", html_url: `${html_url}#${id}` };
    this.posts.push(post);
    return post;
  }

  postsOn = (item: Item, kind?: PostKind): Post[] =>
    this.posts.filter((post) => !post.isDeleted && post.number === item.number && post.kind === (kind ?? post.kind));

  /** Tells Heddle what a person has done. */
  webhook(event: string, by: string, fields: object): Promise<void> {
    const body = JSON.stringify({
      ...fields,
      repository: this.repository,
      installation: { id: 1 },
      sender: { login: by },
    });
    const headers = {
      "content-type": "application/json",
      "x-github-event": event,
      "x-github-delivery": randomUUID(),
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.settings.WEBHOOK_SECRET).update(body).digest("hex")}`,
    };
    return this.heddle.post("/api/github/webhooks", headers, body);
  }
}
