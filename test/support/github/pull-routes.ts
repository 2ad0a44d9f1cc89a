import { FakeItem } from "./item.ts";
import { type Call, NOT_FOUND, type Route, refuse } from "./read-routes.ts";
import type { FakeRepo } from "./repo.ts";
import type { Reply } from "./server.ts";

const account = (github, login) => (login && !github.vacant.has(login) ? { body: github.user(login) } : NOT_FOUND);

const asBot = ({ github }: FakeRepo) => ({ by: github.bot.login, silent: !github.echoes });

function follow({ git }: FakeRepo, pull: FakeItem, sha: string) {
  git.run("update-ref", `refs/pull/${pull.number}/head`, sha);
  Object.assign(pull, { head: { ...pull.head, sha }, files: git.changedFiles(pull.head.base, sha) });
}

/** Moves each open pull request to where a push over HTTP has left its branch. */
export function afterPush(repo: FakeRepo) {
  for (const pull of repo.items.filter(({ head, state }) => head && !head.isFork && state === "open")) {
    const [before, after] = [pull.head.sha, repo.git.resolve(`refs/heads/${pull.head.ref}`)];
    if (!after || after === before) continue;
    follow(repo, pull, after);
    void pull.emit("synchronize", { before, after }, asBot(repo));
  }
}

function createPull({ repo, body: { title, body, head, base, draft = false } }: Call): Reply {
  const sha = repo.git.resolve(`refs/heads/${head}`);
  if (!sha || !repo.git.resolve(`refs/heads/${base}`)) return refuse(422, "Validation Failed: head or base is invalid");
  if (repo.items.some((item) => item.head?.ref === head && item.state === "open"))
    return refuse(422, `A pull request already exists for ${head}.`);
  const pull = new FakeItem(repo, { title, body, by: repo.github.bot.login });
  repo.items.push(pull);
  Object.assign(pull, { draft, baseRef: base, head: { ref: head, base: repo.git.resolve(base), isFork: false } });
  follow(repo, pull, sha);
  void pull.emit("opened", {}, asBot(repo));
  return { status: 201, body: pull.pullJson };
}

function merge({ repo, item, body }: Call): Reply {
  if (item.draft || item.state !== "open") return refuse(405, "Pull Request is not mergeable");
  if (body.sha !== item.head.sha) return refuse(409, "Head branch was modified. Review and try the merge again.");
  repo.git.run("update-ref", "refs/heads/main", item.head.sha);
  void item.close({ merged: true, ...asBot(repo) });
  return { body: { merged: true, sha: item.head.sha } };
}

export const pullRoutes: Route[] = [
  [/^POST \/pulls$/, createPull],
  [/^PUT \/pulls\/\d+\/merge$/, merge],
  [/^GET \/users\/([^/]+)$/, ({ github }, login) => account(github, login)],
  [/^GET \/user\/(\d+)$/, ({ github }, id) => account(github, github.loginOf(id))],
];
