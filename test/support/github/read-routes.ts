import { randomBytes } from "node:crypto";
import type { FakeGitHub } from "./index.ts";
import type { FakeItem } from "./item.ts";
import { allows } from "./permissions.ts";
import type { FakeRepo } from "./repo.ts";
import type { Reply, Request } from "./server.ts";

export type Call = Request & { github: FakeGitHub; repo: FakeRepo; item: FakeItem; installation: number };
/** Routes of a repository are matched on what follows `/repos/OWNER/NAME`. */
export type Route = [RegExp, (call: Call, ...groups: string[]) => Reply];

export const refuse = (status: number, message: string): Reply => ({ status, body: { message } });
export const NOT_FOUND = refuse(404, "Not Found");

const HOUR_MS = 3_600_000;
const INLINE_CONTENT_BYTES = 1024 * 1024;

/** Newest first, as GitHub lists them. */
export function commitsIn({ git }: FakeRepo, range: string) {
  const rows = git.run("log", "-z", "--format=%H%n%T%n%P%n%B", range).split("\0").filter(Boolean);
  return rows.map((row) => {
    const [sha, tree, parents, ...message] = row.split("\n");
    return {
      sha,
      commit: { message: message.join("\n").trim(), tree: { sha: tree } },
      parents: parents.split(" ").flatMap((each) => (each ? { sha: each } : [])),
    };
  });
}

export function page({ url }: Request, rows: unknown[], field?: string): Reply {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const number = Number(url.searchParams.get("page") ?? 1);
  const last = Math.ceil(rows.length / size);
  const link = (to: number, rel: string) => {
    const target = new URL(url);
    target.searchParams.set("page", String(to));
    return `<${target.href}>; rel="${rel}"`;
  };
  const slice = rows.slice((number - 1) * size, number * size);
  return {
    headers: number < last ? { link: `${link(number + 1, "next")}, ${link(last, "last")}` } : {},
    body: field ? { total_count: rows.length, [field]: slice } : slice,
  };
}

/** These take the App's own token. */
export const appRoutes: Route[] = [
  [
    /^GET \/app$/,
    ({ github }) => {
      const owner = { ...github.user("acme"), type: "Organization" };
      const permissions = github.askedPermissions ?? github.permissions;
      return { body: { id: github.appId, slug: github.slug, name: "Heddle", owner, permissions } };
    },
  ],
  [
    /^GET \/app\/installations\/(\d+)$/,
    ({ github: { permissions, url } }, id) => ({
      body: { id: Number(id), permissions, html_url: `${url}/organizations/acme/settings/installations/${id}` },
    }),
  ],
  [
    /^GET \/app\/installations$/,
    (call) => {
      const ids = new Set(call.github.repos.flatMap((repo) => repo.installation ?? []));
      return page(
        call,
        Array.from(ids, (id) => ({ id })),
      );
    },
  ],
  [
    /^GET \/repos\/([^/]+\/[^/]+)\/installation$/,
    ({ github }, name) => {
      const id = github.repos.find((repo) => repo.name.toLowerCase() === name.toLowerCase())?.installation;
      return id ? { body: { id } } : NOT_FOUND;
    },
  ],
  [
    /^POST \/app\/installations\/(\d+)\/access_tokens$/,
    ({ github, raw, body: { permissions } }, id) => {
      const installed = github.repos.filter((repo) => repo.installation === Number(id)).map((repo) => `${repo.id}`);
      if (installed.length === 0) return NOT_FOUND;
      // From the text, as an id may be too large for JSON.parse.
      const repositories = raw
        .toString()
        .match(/"repository_ids":\[(.*?)]/)?.[1]
        .split(",");
      if (repositories?.some((it) => !installed.includes(it))) return refuse(422, "A repository is not accessible");
      if (Object.entries(permissions ?? {}).some(([name, level]) => !allows(github.permissions, name, level)))
        return refuse(422, "The permissions requested are not granted to this installation.");
      const token = `ghs_${randomBytes(18).toString("hex")}`;
      const expiresAt = Date.now() + HOUR_MS;
      const granted = permissions ?? { ...github.permissions };
      github.tokens.set(token, { installation: Number(id), repositories, permissions: granted, expiresAt });
      return { status: 201, body: { token, expires_at: new Date(expiresAt).toISOString(), permissions: granted } };
    },
  ],
];

const latestFirst = (items: FakeItem[]) =>
  items
    .toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt) || b.number - a.number)
    .map((item) => ({
      ...item.json,
      repository_url: `${item.repo.github.env.GITHUB_API_URL}/repos/${item.repo.name}`,
    }));

function contents({ repo, url, headers }: Call, path: string): Reply {
  if (repo.lacks(path)) return NOT_FOUND;
  const sha = repo.git.resolve(url.searchParams.get("ref") ?? "main");
  const entry = sha && repo.git.tree(sha).find((each) => !path || each.path === path.replace(/\/$/, ""));
  if (!entry) return NOT_FOUND;
  if (!path || entry.type === "tree") return { body: [] };
  const bytes = repo.git.blob(sha, path);
  if (headers.accept?.includes("raw")) return { body: bytes };
  const isInline = bytes.length <= INLINE_CONTENT_BYTES;
  const content = isInline
    ? { encoding: "base64", content: bytes.toString("base64") }
    : { encoding: "none", content: "" };
  return { body: { type: "file", path, size: bytes.length, ...content } };
}

function tree({ repo }: Call, ref: string): Reply {
  const sha = repo.git.resolve(ref);
  if (!sha) return NOT_FOUND;
  return { body: { sha, truncated: false, tree: repo.git.tree(sha) } };
}

const checkRun = (
  repo: FakeRepo,
  { id, sha, name, conclusion, summary, log, external_id, suite, annotations = [] }: FakeRepo["checks"][number],
) => ({
  id,
  head_sha: sha,
  external_id,
  name,
  conclusion,
  status: conclusion === null ? "queued" : "completed",
  check_suite: { id: suite ?? 1 },
  html_url: `${repo.url}/runs/${id}`,
  app: { slug: log === undefined ? "other-ci" : "github-actions" },
  output: { title: null, summary: summary ?? null, text: null, annotations_count: annotations.length },
});

export const at = <Row extends { sha: string }>(repo: FakeRepo, ref: string, rows: Row[]) => {
  const sha = repo.git.resolve(ref);
  return rows.filter((row) => row.sha === sha);
};

export const readRoutes: Route[] = [
  [/^GET $/, ({ repo }) => ({ body: repo.json })],
  [
    /^GET \/collaborators\/([^/]+)\/permission$/,
    ({ github, repo }, login) => {
      const permission = repo.roles[login] ?? (repo.json.private ? "none" : "read");
      return github.vacant.has(login) ? NOT_FOUND : { body: { permission, user: github.user(login) } };
    },
  ],
  [/^GET \/contents\/?(.*)$/s, contents],
  [/^GET \/git\/trees\/(.+)$/, tree],
  [
    /^GET \/commits\/(.+)\/check-runs$/,
    (call, ref) => {
      const isListed = ({ isReplaced }) => !isReplaced || call.url.searchParams.get("filter") === "all";
      const runs = at(call.repo, ref, call.repo.checks)
        .filter(isListed)
        .map((check) => checkRun(call.repo, check));
      return page(call, runs, "check_runs");
    },
  ],
  [/^GET \/commits\/(.+)\/status$/, (call, ref) => page(call, at(call.repo, ref, call.repo.statuses), "statuses")],
  [
    /^GET \/commits$/,
    (call) => {
      const head = call.repo.git.resolve(call.url.searchParams.get("sha") ?? "main");
      if (!head) return NOT_FOUND;
      return page(call, commitsIn(call.repo, head));
    },
  ],
  [
    /^GET \/check-runs\/(\d+)$/,
    ({ repo }, id) => {
      const check = repo.checks.find((it) => `${it.id}` === id);
      return check ? { body: checkRun(repo, check) } : NOT_FOUND;
    },
  ],
  [
    /^GET \/actions\/jobs\/(\d+)\/logs$/,
    ({ github, repo }, id) =>
      repo.checks.some((it) => `${it.id}` === id && typeof it.log === "string")
        ? { status: 302, headers: { location: `${github.url}/job-logs/${id}` } }
        : NOT_FOUND,
  ],
  [
    /^GET \/labels$/,
    (call) =>
      page(
        call,
        Object.entries(call.repo.labels).map(([name, description]) => ({ name, description })),
      ),
  ],
  [/^GET \/issues$/, (call) => page(call, since(call, latestFirst(call.repo.items)))],
  [/^GET \/issues\/\d+$/, ({ item }) => ({ body: item.json })],
  [/^GET \/issues\/\d+\/comments$/, (call) => page(call, since(call, call.item.comments))],
  [/^GET \/pulls\/\d+$/, ({ item }) => ({ body: item.pullJson })],
  [/^GET \/pulls\/\d+\/files$/, (call) => page(call, call.item.files.slice(0, 3000))],
  [/^GET \/pulls\/\d+\/reviews$/, (call) => page(call, call.item.reviews)],
  [/^GET \/pulls\/\d+\/comments$/, (call) => page(call, since(call, call.item.reviewComments))],
];

function since({ url }: Request, posts: { updated_at: string }[]) {
  const from = Date.parse(url.searchParams.get("since") ?? "1970-01-01");
  return posts.filter((post) => Date.parse(post.updated_at) >= from);
}
