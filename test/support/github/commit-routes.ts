import { randomUUID } from "node:crypto";
import { type Call, commitsIn, page, type Route, refuse } from "./read-routes.ts";
import type { Reply } from "./server.ts";

/** Signed unless it is told who made it. As on GitHub, no two have the same hash. */
function createCommit({ github, repo, body: { tree, parents = [], message, author, committer } }: Call): Reply {
  try {
    for (const object of [`${tree}^{tree}`, ...parents]) repo.git.run("cat-file", "-e", object);
  } catch {
    return refuse(422, "Tree or parent SHA does not exist");
  }
  const { login, id } = github.bot;
  const date = new Date();
  const people = {
    author: author ?? { name: login, email: `${id}+${login}@users.noreply.github.com` },
    committer: committer ?? author ?? { name: "GitHub", email: "noreply@github.com" },
  };
  const verified = !author && !committer;
  const lines = [
    `tree ${tree}`,
    ...parents.map((each) => `parent ${each}`),
    ...Object.entries(people).map(([role, it]) => `${role} ${it.name} <${it.email}> ${Math.floor(date / 1000)} +0000`),
    ...(verified ? [`gpgsig -----BEGIN PGP SIGNATURE-----\n \n ${randomUUID()}\n -----END PGP SIGNATURE-----`] : []),
  ];
  const object = Buffer.from(`${lines.join("\n")}\n\n${message}`);
  const sha = repo.git.bytes(["hash-object", "-w", "-t", "commit", "--stdin"], object).toString().trim();
  const body = {
    sha,
    message,
    author: { ...people.author, date: date.toISOString() },
    committer: { ...people.committer, date: date.toISOString() },
    tree: { sha: tree },
    parents: parents.map((each) => ({ sha: each })),
    verification: { verified, reason: verified ? "valid" : "unsigned" },
  };
  return { status: 201, body };
}

export const commitRoutes: Route[] = [
  [/^POST \/git\/commits$/, createCommit],
  [
    /^GET \/pulls\/\d+\/commits$/,
    (call) => page(call, commitsIn(call.repo, `${call.item.head.base}..${call.item.head.sha}`).reverse()),
  ],
  [/^GET \/rules\/branches\/(.+)$/, (call, branch) => page(call, call.repo.rules[branch] ?? [])],
];
