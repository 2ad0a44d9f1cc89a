import { join } from "node:path";
import { FakeDiscussion } from "./discussion.ts";
import { type Changes, Git } from "./git.ts";
import type { FakeGitHub } from "./index.ts";
import { type Acting, FakeItem, type ItemOptions, now } from "./item.ts";

export type RepoOptions = {
  name?: string;
  visibility?: "public" | "private" | "internal";
  /** Its first commit. The git repository is made only once something needs it. */
  files?: Changes;
  roles?: Record<string, "admin" | "write" | "read" | "none">;
  /** Descriptions by name. */
  labels?: Record<string, string | null>;
  /** Each repository has its own unless told. */
  installation?: number;
};

/** A `log` of null has expired. `beside` is the id of a check whose run it belongs to. */
type CheckOptions = {
  name?: string;
  conclusion?: string;
  summary?: string;
  log?: string | null;
  app?: string;
  beside?: string;
};

export class FakeRepo {
  readonly id;
  readonly items: FakeItem[] = [];
  readonly discussions: FakeDiscussion[] = [];
  readonly checks: (CheckOptions & { id: number | bigint; sha: string })[] = [];
  readonly statuses: { sha: string; context: string; state: string; description?: string }[] = [];
  /** Oldest first, as polling finds them. */
  readonly issueEvents = [];
  readonly activity = [];
  readonly runs = [];
  readonly suites = [];
  /** The path of each rerun that was taken. */
  readonly reruns: string[] = [];
  readonly dispatches = [];
  readonly releases = [];
  /** The names of its open milestones. */
  readonly milestones: string[] = [];
  /** Its organisation's. One with `hasAccess: false` cannot be asked for a review. */
  readonly teams: { slug: string; name: string; privacy?: string; hasAccess?: boolean }[] = [];
  /** What rulesets ask of each branch. */
  readonly rules: Record<string, { type: string }[]> = {};
  readonly roles;
  readonly labels;
  name;
  visibility;
  /** Undefined once the App is uninstalled. */
  installation: number | undefined;
  updatedAt = now();
  #git: Git | undefined;
  readonly #files;

  constructor(
    readonly github: FakeGitHub,
    options: RepoOptions,
  ) {
    this.id = github.id();
    this.name = options.name ?? (github.repos.length === 0 ? "acme/api" : `acme/api-${github.repos.length + 1}`);
    this.visibility = options.visibility ?? "public";
    this.roles = { ada: "admin", grace: "write", ...options.roles };
    this.labels = options.labels ?? { bug: "Something is broken", question: null };
    this.installation = options.installation ?? 500 + github.repos.length;
    this.#files = options.files ?? { "README.md": "# API\n" };
  }

  get git() {
    if (!this.#git) {
      this.#git = new Git(join(this.github.folder, `${this.id}.git`));
      this.#git.commit("refs/heads/main", this.#files, { parent: "", message: "Begin" });
    }
    return this.#git;
  }

  /** Whether it is sure to have nothing at this path, which it can tell without starting git. */
  lacks(path: string) {
    return !this.#git && !Object.keys(this.#files).some((file) => file.startsWith(path));
  }

  get node_id() {
    return `node-${this.id}`;
  }

  get url() {
    return `${this.github.url}/${this.name}`;
  }

  get json() {
    const [owner = "", name] = this.name.split("/");
    return {
      id: this.id,
      node_id: this.node_id,
      name,
      full_name: this.name,
      owner: { ...this.github.user(owner), type: "Organization" },
      private: this.visibility !== "public",
      visibility: this.visibility,
      default_branch: "main",
      html_url: this.url,
      clone_url: `${this.url}.git`,
      updated_at: this.updatedAt,
    };
  }

  /** A webhook from this repository. */
  emit(event: string, fields: object, { by = "ada", silent }: Acting = {}) {
    const common = { repository: this.json, installation: { id: this.installation }, sender: this.github.user(by) };
    return this.github.webhook(event, { ...common, ...fields }, { silent });
  }

  async issue(options: ItemOptions = {}) {
    const issue = new FakeItem(this, options);
    this.items.push(issue);
    issue.opened = await issue.emit("opened", {}, options);
    return issue;
  }

  async discussion(options: ItemOptions = {}) {
    const discussion = new FakeDiscussion(this, options);
    this.discussions.push(discussion);
    await discussion.emit("created", options);
    return discussion;
  }

  /** As on GitHub, it is published unless it says `draft`. */
  addRelease(fields: { tag_name: string; draft?: boolean; [field: string]: unknown }, by = "ada") {
    const id = this.github.id();
    const html_url = `${this.url}/releases/tag/${fields.draft ? `untagged-${id}` : fields.tag_name}`;
    const usual = {
      draft: false,
      prerelease: false,
      target_commitish: "main",
      published_at: fields.draft ? null : now(),
    };
    const release = { id, html_url, author: this.github.user(by), ...usual, ...fields };
    this.releases.push(release);
    return release;
  }

  /** A fork's branch is not in this repository, which has only `refs/pull/N/head`. */
  async pull(options: ItemOptions & { changes?: Changes; branch?: string; fork?: boolean; draft?: boolean } = {}) {
    const pull = new FakeItem(this, { title: "Add a retry", ...options });
    this.items.push(pull);
    const base = this.git.resolve("main");
    pull.draft = options.draft ?? false;
    pull.head = { ref: options.branch ?? `topic-${pull.number}`, sha: base, base, isFork: options.fork ?? false };
    await pull.push(options.changes ?? { "retry.ts": "export const tries = 3;\n" }, { silent: true });
    pull.opened = await pull.emit("opened", {}, options);
    return pull;
  }

  async push(changes: Changes, { branch = "main", message = "Change files", ...acting }: PushOptions = {}) {
    const ref = `refs/heads/${branch}`;
    const before = this.git.resolve(ref);
    const sha = this.git.commit(ref, changes, { parent: before ?? this.git.resolve("main"), message, by: acting.by });
    const commit = { id: sha, message, timestamp: now(), added: [], removed: [], modified: Object.keys(changes) };
    const fields = { ref, before: before ?? "0".repeat(40), after: sha, commits: [commit], head_commit: commit };
    const activity_type = before ? "push" : "branch_creation";
    const actor = this.github.user(acting.by ?? "ada");
    this.activity.push({ ref, before: fields.before, after: sha, timestamp: now(), activity_type, actor });
    return { sha, ...(await this.emit("push", { ...fields, compare: `${this.url}/commit/${sha}` }, acting)) };
  }

  /** A finished workflow of one job, told of as GitHub does: by job, by suite and, for Actions, by run. */
  async ci(
    on: FakeItem | string,
    { name = "test", conclusion = "success", app = "github-actions", ...rest }: CheckOptions & Acting = {},
  ) {
    const head = typeof on === "string" ? { ref: on, sha: this.git.resolve(on), isFork: false } : on.head;
    const check = { id: this.github.id(), sha: head.sha, name, conclusion, ...rest };
    this.checks.push(check);
    const isListed = typeof on !== "string" && !head.isFork;
    check.suite = this.checks.find(({ id }) => `${id}` === rest.beside)?.suite ?? this.github.id();
    if (rest.beside) return { id: String(check.id) };
    const run = {
      id: check.suite,
      head_sha: head.sha,
      head_branch: head.ref,
      conclusion,
      updated_at: now(),
      pull_requests: isListed ? [{ number: on.number, base: { repo: { id: this.id } } }] : [],
    };
    const action = "completed";
    await this.emit("check_run", { action, check_run: { ...run, id: check.id, name } }, rest);
    const check_suite = { ...run, status: action, app: { slug: app, name: app } };
    this.suites.push(check_suite);
    const suite = await this.emit("check_suite", { action, check_suite }, rest);
    if (app !== "github-actions") return { id: String(check.id), ...suite };
    const workflow_run = {
      ...run,
      name: "CI",
      run_attempt: 1,
      status: action,
      created_at: now(),
      triggering_actor: this.github.user(rest.by ?? "ada"),
      event: "push",
      html_url: `${this.url}/actions/runs/${run.id}`,
      head_repository: { id: head.isFork ? 1 : this.id, full_name: head.isFork ? "someone/fork" : this.name },
    };
    this.runs.push(workflow_run);
    return { id: String(check.id), ...(await this.emit("workflow_run", { action, workflow_run }, rest)) };
  }

  publish(tag: string, { prerelease = false, ...acting }: Acting & { prerelease?: boolean } = {}) {
    const release = this.addRelease({ tag_name: tag, prerelease }, acting.by);
    return this.emit("release", { action: "published", release }, acting);
  }

  /** A commit status. */
  status(sha: string, state: string, acting: Acting = {}) {
    const creator = this.github.user(acting.by ?? "ada");
    const status = { id: this.github.id(), sha, state, context: "deploy", updated_at: now(), creator };
    this.statuses.push(status);
    const heads = this.git.run("branch", "--points-at", sha, "--format=%(refname:short)").split("\n").filter(Boolean);
    return this.emit("status", { ...status, branches: heads.map((name) => ({ name, commit: { sha } })) }, acting);
  }

  /** Renames it or changes its visibility. */
  change({ name = this.name, visibility = this.visibility }, acting?: Acting) {
    const action = name === this.name ? (visibility === "public" ? "publicized" : "privatized") : "renamed";
    const updatedAt = new Date(Math.max(Date.now(), Date.parse(this.updatedAt) + 1000)).toISOString();
    Object.assign(this, { name, visibility, updatedAt });
    return this.emit("repository", { action }, acting);
  }

  install() {
    return this.#installationEvent("created");
  }

  async uninstall() {
    const delivery = await this.#installationEvent("deleted");
    this.installation = undefined;
    return delivery;
  }

  #installationEvent(action: string) {
    const { id, name, full_name, private: isPrivate, owner } = this.json;
    return this.github.webhook("installation", {
      action,
      installation: { id: this.installation, account: owner, html_url: `${this.github.url}/settings/installations` },
      repositories: [{ id, name, full_name, private: isPrivate }],
      sender: this.github.user("ada"),
    });
  }
}

type PushOptions = Acting & { branch?: string; message?: string };
