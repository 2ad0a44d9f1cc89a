import type { Changes } from "./git.ts";
import type { Delivery } from "./index.ts";
import type { FakeRepo } from "./repo.ts";

/** Who acts (ada, unless told), and whether to hold the webhook back. */
export type Acting = { by?: string; silent?: boolean };
export type ItemOptions = Acting & { title?: string; body?: string | null; labels?: string[] };

/** A comment, a review or a review comment, as the API gives it. */
export type Post = {
  id: number | bigint;
  body: string;
  user: { login: string; type: string };
  html_url: string;
  created_at: string;
  updated_at: string;
  state?: string;
  [field: string]: unknown;
};

const SUMMARY = "<!-- summary -->";

export const now = () => new Date().toISOString().replace(/\.\d+/, "");

/** An issue or, with a `head`, a pull request. */
export class FakeItem {
  readonly id;
  readonly number;
  readonly author;
  readonly #authorId;
  readonly createdAt = now();
  readonly comments: Post[] = [];
  readonly reviews: Post[] = [];
  readonly reviewComments: Post[] = [];
  /** Posts of any of those kinds that have been deleted. */
  readonly removed: Post[] = [];
  /** Each text's versions by node id, oldest first, once it has been edited. */
  readonly versions = new Map<string, object[]>();
  /** `on` is a comment's id, or "body". */
  readonly reactions: { on: string; content: string }[] = [];
  title;
  body;
  labels;
  assignees: string[] = [];
  /** Who is asked for a review: logins, and teams' slugs. */
  requested = { people: [], teams: [] };
  milestone: string | null = null;
  duplicateOf: FakeItem | undefined;
  state = "open";
  stateReason: string | null = null;
  updatedAt = now();
  baseRef = "main";
  locked = false;
  draft = false;
  merged = false;
  mergeCommit: string | null = null;
  head: { ref: string; sha: string; base: string; isFork: boolean } | undefined;
  files: { filename: string; status: string; patch?: string }[] = [];
  opened: Delivery | undefined;

  constructor(
    readonly repo: FakeRepo,
    { title = "The build is slow", body = "It takes ten minutes.", labels = [], by = "ada" }: ItemOptions,
  ) {
    this.id = repo.github.id();
    this.number = repo.items.length + 1;
    this.author = by;
    this.#authorId = repo.github.user(this.author).id;
    this.title = title;
    this.body = body;
    this.labels = labels;
  }

  /** What a reader sees of Heddle's comments, but for the summary of its reviews. */
  get answers() {
    return this.#saidByBot(this.comments).filter((text) => !text.startsWith(SUMMARY));
  }

  get summaries() {
    const all = this.#saidByBot(this.comments).filter((text) => text.startsWith(SUMMARY));
    return all.map((text) => text.slice(SUMMARY.length).trim());
  }

  /** The same, of its replies in review threads. */
  get replies() {
    return this.#saidByBot(this.reviewComments.filter((comment) => comment.in_reply_to_id));
  }

  get node_id() {
    return `node-${this.id}`;
  }

  get url() {
    return `${this.repo.url}/${this.head ? "pull" : "issues"}/${this.number}`;
  }

  get json() {
    const pull_request = this.head && { html_url: this.url, merged_at: this.merged ? this.updatedAt : null };
    return { ...this.#fields, comments: this.comments.length, pull_request };
  }

  get pullJson() {
    const { ref, sha, base, isFork } = this.head;
    return {
      ...this.#fields,
      draft: this.draft,
      merged: this.merged,
      merge_commit_sha: this.mergeCommit,
      merged_at: this.merged ? this.updatedAt : null,
      changed_files: this.files.length,
      base: { ref: this.baseRef, sha: base, repo: this.repo.json },
      head: { ref, sha, repo: isFork ? { id: 1, full_name: "someone/fork" } : this.repo.json },
    };
  }

  /** An `issues` or `pull_request` webhook. */
  emit(action: string, fields: object = {}, acting: Acting = {}) {
    const subject = this.head ? { number: this.number, pull_request: this.pullJson } : { issue: this.json };
    return this.repo.emit(this.head ? "pull_request" : "issues", { action, ...subject, ...fields }, acting);
  }

  edit(body: string, acting?: Acting) {
    const changes = { body: { from: this.body } };
    this.#keepVersion(this.#fields, body, acting?.by ?? this.author);
    return this.#change("edited", { body }, { changes }, acting);
  }

  retitle(title: string, acting?: Acting) {
    return this.#change("edited", { title }, { changes: { title: { from: this.title } } }, acting);
  }

  label(name: string, acting?: Acting) {
    return this.#change("labeled", { labels: [...this.labels, name] }, { label: { name } }, acting);
  }

  unlabel(name: string, acting?: Acting) {
    return this.#change("unlabeled", { labels: this.labels.filter((it) => it !== name) }, { label: { name } }, acting);
  }

  assign(assignees: string[], acting?: Acting) {
    return this.#change(
      assignees.length < this.assignees.length ? "unassigned" : "assigned",
      { assignees },
      {},
      acting,
    );
  }

  close({ merged = false, reason = "completed", ...acting }: Acting & { merged?: boolean; reason?: string } = {}) {
    return this.#change("closed", { state: "closed", stateReason: reason, merged }, {}, acting);
  }

  reopen(acting?: Acting) {
    return this.#change("reopened", { state: "open", stateReason: "reopened" }, {}, acting);
  }

  ready(acting?: Acting) {
    return this.#change("ready_for_review", { draft: false }, {}, acting);
  }

  /** Has it go into another branch, which is at `base`. */
  retarget(baseRef: string, base: string, acting?: Acting) {
    const state = { baseRef, head: { ...this.head, base }, files: this.repo.git.changedFiles(base, this.head.sha) };
    return this.#change("edited", state, { changes: { base: { ref: { from: this.baseRef } } } }, acting);
  }

  /** With `rebase`, it is a force-push of one commit on top of main. */
  push(changes: Changes, acting?: Acting & { rebase?: boolean }) {
    const { git } = this.repo;
    const before = this.head.sha;
    const base = acting?.rebase ? git.resolve("main") : this.head.base;
    const sha = git.commit(`refs/pull/${this.number}/head`, changes, { parent: acting?.rebase ? base : before });
    if (!this.head.isFork) git.run("update-ref", `refs/heads/${this.head.ref}`, sha);
    const state = { head: { ...this.head, sha, base }, files: git.changedFiles(base, sha) };
    return this.#change("synchronize", state, { before, after: sha }, acting);
  }

  async comment(body: string, acting: Acting = {}) {
    const comment = this.add("comments", { body }, acting.by);
    return this.#handle(comment, await this.announce("created", comment, acting));
  }

  /** Begins a review thread, or with `replyTo` (any comment of one) adds to it. */
  async reviewComment(
    body: string,
    options: Acting & { path?: string; line?: number; replyTo?: Pick<Post, "id"> } = {},
  ) {
    const { path = this.files[0]?.filename, line = 1, replyTo } = options;
    const comment = replyTo
      ? this.addReply(replyTo.id, body, options.by)
      : this.addReviewComment({ body, path, line }, options.by);
    return this.#handle(comment, await this.announce("created", comment, options));
  }

  /** `state` is APPROVED, CHANGES_REQUESTED, COMMENTED or PENDING. */
  async review(body: string, { state = "COMMENTED", ...acting }: Acting & { state?: string } = {}) {
    const review = this.add("reviews", { body, state, commit_id: this.head.sha, submitted_at: now() }, acting.by);
    const silent = acting.silent || state === "PENDING";
    return this.#handle(review, await this.announce("submitted", review, { ...acting, silent }));
  }

  add(list: "comments" | "reviews" | "reviewComments", fields: { body: string; [field: string]: unknown }, by = "ada") {
    const { github } = this.repo;
    const id = github.id();
    const anchor = { comments: "issuecomment-", reviews: "pullrequestreview-", reviewComments: "discussion_r" }[list];
    const html_url = `${this.url}#${anchor}${id}`;
    const parent = list === "comments" ? "issue_url" : "pull_request_url";
    const links = {
      node_id: `node-${id}`,
      html_url,
      [parent]: `${github.url}/repos/${this.repo.name}/issues/${this.number}`,
    };
    const post: Post = { ...fields, ...links, id, ...this.#writer(by), created_at: now(), updated_at: now() };
    this[list].push(post);
    this.updatedAt = now();
    return post;
  }

  #writer(login: string) {
    const isInside = ["admin", "write"].includes(this.repo.roles[login.toLowerCase()]);
    return { user: this.repo.github.user(login), author_association: isInside ? "COLLABORATOR" : "NONE" };
  }

  /** As GitHub would show them now, after any rename. */
  get #opener() {
    const now = this.repo.github.loginOf(`${this.#authorId}`);
    return this.#writer(now === this.author.toLowerCase() ? this.author : now);
  }

  addReviewComment(fields: { body: string; path: string; [field: string]: unknown }, by?: string) {
    const diff_hunk = this.files.find(({ filename }) => filename === fields.path)?.patch ?? "";
    return this.add("reviewComments", { side: "RIGHT", commit_id: this.head.sha, diff_hunk, ...fields }, by);
  }

  addReply(to: unknown, body: string, by?: string) {
    const { id, in_reply_to_id = id, path, line } = this.reviewComments.find((it) => `${it.id}` === `${to}`);
    return this.addReviewComment({ body, path, line, in_reply_to_id }, by);
  }

  /** The webhook for a post's creation, edit or deletion. */
  announce(action: string, post: Post, acting: Acting, fields: object = {}) {
    const emit = (event: string, subject: object) => this.repo.emit(event, { action, ...subject, ...fields }, acting);
    if (post.path) return emit("pull_request_review_comment", { pull_request: this.pullJson, comment: post });
    if (!post.state) return emit("issue_comment", { issue: this.json, comment: post });
    const review = { ...post, body: post.body || null, state: post.state.toLowerCase() };
    return emit("pull_request_review", { pull_request: this.pullJson, review });
  }

  editPost(post: Post, body: string, acting: Acting) {
    const changes = { body: { from: post.body } };
    this.#keepVersion(post, body, acting.by);
    return this.announce("edited", Object.assign(post, { body, updated_at: now() }), acting, { changes });
  }

  removePost(post: Post, acting: Acting) {
    const list = [this.comments, this.reviews, this.reviewComments].find((posts) => posts.includes(post));
    this.removed.push(...list.splice(list.indexOf(post), 1));
    return this.announce("deleted", post, acting);
  }

  #handle(post: Post, delivery: Delivery) {
    const by = post.user.login;
    return {
      ...delivery,
      id: post.id,
      edit: (body: string, acting?: Acting) => this.editPost(post, body, { by, ...acting }),
      remove: (acting?: Acting) => this.removePost(post, { by, ...acting }),
    };
  }

  #change(action: string, state: object, fields: object, acting?: Acting) {
    Object.assign(this, state, { updatedAt: now() });
    const event = fields.changes?.title ? "renamed" : fields.changes?.base ? "base_ref_changed" : action;
    if (event !== "edited" && event !== "synchronize") {
      const { github, issueEvents } = this.repo;
      const about = { label: fields.label, rename: fields.changes?.title && { to: this.title }, item: this };
      issueEvents.push({
        id: github.id(),
        event,
        actor: github.user(acting?.by ?? this.author),
        created_at: now(),
        ...about,
      });
    }
    return this.emit(action, fields, { by: this.author, ...acting });
  }

  #keepVersion({ node_id, body, user, created_at }, diff: string, by = "ada") {
    const editor = ({ login, ...rest }) => ({ login: login.replace("[bot]", ""), ...rest });
    const earlier = this.versions.get(node_id) ?? [{ editedAt: created_at, diff: body ?? "", editor: editor(user) }];
    this.versions.set(node_id, [...earlier, { editedAt: now(), diff, editor: editor(this.repo.github.user(by)) }]);
  }

  #saidByBot(posts: Post[]) {
    const own = posts.filter(({ user }) => user.login === this.repo.github.bot.login);
    return own.map(({ body }) => body.replace(/<!-- heddle:.*?-->/g, "").trim());
  }

  get #fields() {
    return {
      id: this.id,
      node_id: this.node_id,
      number: this.number,
      title: this.title,
      body: this.body,
      state: this.state,
      state_reason: this.stateReason,
      assignees: this.assignees.map((login) => this.repo.github.user(login)),
      locked: this.locked,
      labels: this.labels.map((name) => ({ name })),
      ...this.#opener,
      html_url: this.url,
      created_at: this.createdAt,
      updated_at: this.updatedAt,
    };
  }
}
