import { allows } from "./permissions.ts";
import { type Call, NOT_FOUND, page, type Route, refuse } from "./read-routes.ts";
import type { Reply } from "./server.ts";

const hasRole = ({ repo }: Call, login: string) => (repo.roles[login.toLowerCase()] ?? "none") !== "none";

function teams(call: Call, org: string): Reply {
  const { github } = call;
  if (!allows(github.permissions, "members", "read")) {
    const headers = { "x-accepted-github-permissions": "members=read" };
    return { ...refuse(403, "Resource not accessible by integration"), headers };
  }
  const all = github.repos.filter(({ name }) => name.startsWith(`${org}/`)).flatMap((repo) => repo.teams);
  return page(
    call,
    all.map(({ slug, name, privacy = "closed" }, index) => ({ id: index + 1, slug, name, privacy })),
  );
}

function request(call: Call, method: string): Reply {
  const { item, repo } = call;
  const { reviewers = [], team_reviewers = [] } = call.body;
  const isAsking = method === "POST";
  const hasAccess = (wanted) => repo.teams.some(({ slug, hasAccess = true }) => slug === wanted && hasAccess);
  if (isAsking && reviewers.includes(item.author))
    return refuse(422, "Review cannot be requested from pull request author.");
  if (isAsking && !(reviewers.every((login) => hasRole(call, login)) && team_reviewers.every(hasAccess)))
    return refuse(422, "Reviews may only be requested from collaborators.");
  const changed = (before, named) => [...before.filter((name) => !named.includes(name)), ...(isAsking ? named : [])];
  item.requested = {
    people: changed(item.requested.people, reviewers),
    teams: changed(item.requested.teams, team_reviewers),
  };
  return { status: isAsking ? 201 : 200, body: item.pullJson };
}

/** What an issue or a pull request can be given: labels, milestones, reviewers and a lock. */
export const editRoutes: Route[] = [
  [
    /^GET \/milestones$/,
    (call) =>
      page(
        call,
        call.repo.milestones.map((title, index) => ({ number: index + 1, title, state: "open" })),
      ),
  ],
  [
    /^POST \/milestones$/,
    ({ repo, body }) => ({ status: 201, body: { number: repo.milestones.push(body.title), title: body.title } }),
  ],
  [
    /^POST \/labels$/,
    ({ repo, body: { name, description = null } }) => {
      repo.labels[name] = description;
      return { status: 201, body: { name, description } };
    },
  ],
  [
    /^(PUT|DELETE) \/issues\/\d+\/lock$/,
    ({ item }, method) => {
      item.locked = method === "PUT";
      return { status: 204 };
    },
  ],
  [/^GET \/orgs\/([^/]+)\/teams$/, teams],
  [/^GET \/collaborators\/([^/]+)$/, (call, login) => (hasRole(call, login) ? { status: 204 } : NOT_FOUND)],
  [/^(POST|DELETE) \/pulls\/\d+\/requested_reviewers$/, request],
];
