import { hash, verify } from "node:crypto";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { ciRoutes } from "./ci-routes.ts";
import { commitRoutes } from "./commit-routes.ts";
import { conform } from "./conformance.ts";
import { editRoutes } from "./edit-routes.ts";
import { serveGit } from "./git.ts";
import { answerGraphql } from "./graphql.ts";
import { hookRoutes } from "./hook-routes.ts";
import type { FakeGitHub } from "./index.ts";
import { allows, permissionRefusal } from "./permissions.ts";
import { pollRoutes } from "./poll-routes.ts";
import { afterPush, pullRoutes } from "./pull-routes.ts";
import { appRoutes, NOT_FOUND, readRoutes, refuse } from "./read-routes.ts";
import { releaseRoutes } from "./releases.ts";
import type { FakeRepo } from "./repo.ts";
import { writeRoutes } from "./write-routes.ts";

export type Request = {
  /** "METHOD /path", decoded, with no API prefix and no query. */
  line: string;
  url: URL;
  headers: IncomingHttpHeaders;
  raw: Buffer;
  body: Record<string, never>;
};
export type Reply = { status?: number; headers?: Record<string, string>; body?: unknown; drop?: boolean };

export const toJson = (value: unknown) =>
  JSON.stringify(value, (_, field) => (typeof field === "bigint" ? `bigint:${field}` : field)).replace(
    /"bigint:(\d+)"/g,
    "$1",
  );

/** The paths of git, of logs and of GitHub's own pages, which no description covers. */
const OUTSIDE_API =
  /^\/favicon|^\/(?:job-logs|login|user-attachments|uploaded|apps|organizations\/[^/]+\/settings)\/|^\/[^/]+\/[^/]+\.git\//;

export function serve(github: FakeGitHub) {
  async function respond(incoming: IncomingMessage, response: ServerResponse) {
    const reply = await handle(github, incoming).catch((error) => refuse(500, `The fake failed: ${error.stack}`));
    if (reply.drop) return void incoming.socket.destroy();
    const isRaw = typeof reply.body === "string" || Buffer.isBuffer(reply.body);
    const type = isRaw ? "text/plain; charset=utf-8" : "application/json; charset=utf-8";
    response.writeHead(reply.status ?? 200, { "content-type": type, date: new Date().toUTCString(), ...reply.headers });
    response.end(isRaw || reply.body === undefined ? reply.body : toJson(reply.body));
  }
  return createServer({ keepAliveTimeout: 300_000 }, (incoming, response) => void respond(incoming, response));
}

async function handle(github: FakeGitHub, incoming: IncomingMessage): Promise<Reply> {
  const url = new URL(incoming.url ?? "/", github.url);
  const raw = await buffer(incoming);
  const isApi = url.pathname.startsWith(github.apiPath);
  const isGraphql = url.pathname === `${github.apiPath.replace("/v3", "")}/graphql`;
  const request = {
    line: `${incoming.method} ${decodeURIComponent(url.pathname.slice(isApi ? github.apiPath.length : 0))}`,
    url,
    headers: incoming.headers,
    raw,
    body: raw.length > 0 && incoming.headers["content-type"]?.includes("json") ? JSON.parse(raw.toString()) : {},
  };
  github.requests.push(request);
  const isRest = isApi && !isGraphql && !OUTSIDE_API.test(url.pathname);
  const checked = isRest ? conform(request, url.pathname.slice(github.apiPath.length), github.faults) : undefined;
  const served = async () =>
    (await outsideApi(github, request)) ?? (isGraphql || isRest ? metered(github, request, checked) : NOT_FOUND);
  return github.intercepting(request.line, request, served);
}

function outsideApi(github: FakeGitHub, request: Request) {
  const [, jobId] = request.line.match(/^GET \/job-logs\/(\d+)$/) ?? [];
  if (jobId) return { body: github.repos.flatMap((repo) => repo.checks).find(({ id }) => `${id}` === jobId)?.log };

  const [, name, rest = ""] = request.line.match(/^\w+ \/([^/]+\/[^/]+)\.git(\/.*)$/) ?? [];
  const repo = github.repos.find((it) => it.name === name);
  if (!repo) return undefined;
  const token = atob(request.headers.authorization?.replace(/^basic /i, "") ?? "").split(":")[1];
  const isPush = request.url.href.includes("receive-pack");
  const isOpen = repo.visibility === "public" && !token && !isPush;
  const grant = grantOf(github, token);
  if (!isOpen && !reaches(grant, repo))
    return { status: 401, headers: { "www-authenticate": 'Basic realm="GitHub"' }, body: "Invalid credentials" };
  if (grant && !allows(grant.permissions, "contents", isPush ? "write" : "read"))
    return { status: 403, body: "Write access to repository not granted." };
  const served = serveGit(repo.git, rest, request, grant?.permissions.workflows === "write");
  return served.finally(() => rest === "/git-receive-pack" && afterPush(repo));
}

/** As on GitHub, an ETag holds for one token, and only a request that it does not spare is counted. */
function metered(github: FakeGitHub, request: Request, checked = (reply: Reply) => reply): Reply {
  const reply = checked(answer(github, request));
  const { authorization = "", "if-none-match": known } = request.headers;
  const isRead = request.line.startsWith("GET") && !reply.status;
  const etag = isRead ? `W/"${hash("md5", authorization + toJson(reply.body))}"` : undefined;
  const isSpared = isRead && etag === known;
  // GraphQL has a quota of its own.
  if (!isSpared && authorization.startsWith("token") && !request.line.endsWith("/graphql")) github.remaining -= 1;
  const quota = {
    "x-ratelimit-remaining": `${Math.max(github.remaining, 1)}`,
    "x-ratelimit-reset": `${Math.floor(Date.now() / 1000) + 600}`,
  };
  const headers = { ...quota, ...(etag && { etag }), ...reply.headers };
  return isSpared ? { status: 304, headers } : { ...reply, headers };
}

function answer(github: FakeGitHub, request: Request): Reply {
  const credential = request.headers.authorization?.split(" ")[1] ?? "";
  for (const [pattern, route] of [...appRoutes, ...hookRoutes]) {
    const match = request.line.match(pattern);
    if (!match) continue;
    if (!isAppToken(github, credential)) return refuse(401, "A JSON web token could not be decoded");
    return route({ ...request, github }, ...match.slice(1));
  }

  const grant = grantOf(github, credential);
  const isVisitor = !credential && request.line.startsWith("GET /repos/");
  if (!grant && !isVisitor) return refuse(401, "Bad credentials");
  if (request.line.match(/^POST (?:\/api)?\/graphql$/))
    return answerGraphql({ ...request, github, grant, reaches: (repo) => reaches(grant, repo) });
  const [, method, name, rest] = request.line.match(/^(\w+) \/repos\/([^/]+\/[^/]+)(.*)$/s) ?? [];
  const repo = github.repos.find((it) => it.name.toLowerCase() === name?.toLowerCase());
  if (name && !(isVisitor ? repo?.visibility === "public" : reaches(grant, repo))) return NOT_FOUND;
  const number = rest?.match(/^\/(?:issues|pulls)\/(\d+)/)?.[1];
  const item = repo?.items.find((it) => `${it.number}` === number);
  if (number && (!item || (rest?.startsWith("/pulls") && !item.head))) return NOT_FOUND;

  for (const [pattern, route] of [
    ...readRoutes,
    ...pollRoutes,
    ...writeRoutes,
    ...pullRoutes,
    ...commitRoutes,
    ...editRoutes,
    ...ciRoutes,
    ...releaseRoutes,
  ]) {
    const match = (name ? `${method} ${rest}` : request.line).match(pattern);
    if (!match) continue;
    const refusal = name && grant && permissionRefusal(grant.permissions, method, rest);
    return refusal || route({ ...request, github, repo, item, installation: grant?.installation }, ...match.slice(1));
  }
  return NOT_FOUND;
}

function grantOf(github: FakeGitHub, token = "") {
  const grant = github.tokens.get(token);
  if (!grant || grant.expiresAt <= Date.now()) return undefined;
  // A token loses what is taken from its installation, and gains nothing that is granted later.
  const kept = Object.entries(grant.permissions ?? github.permissions).map(([name, level]) => [
    name,
    allows(github.permissions, name, level) ? level : github.permissions[name],
  ]);
  return { ...grant, permissions: Object.fromEntries(kept) };
}

const reaches = (grant: ReturnType<typeof grantOf>, repo: FakeRepo | undefined) =>
  grant && grant.installation === repo?.installation && (grant.repositories?.includes(`${repo.id}`) ?? true);

function isAppToken(github: FakeGitHub, jwt: string) {
  const [header, claims = "", signature = ""] = jwt.split(".");
  if (!verify("sha256", Buffer.from(`${header}.${claims}`), github.publicKey, Buffer.from(signature, "base64url"))) {
    return false;
  }
  const { iss, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
  return Number(iss) === github.appId && exp * 1000 > Date.now();
}
