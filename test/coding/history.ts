import { tool } from "../support/model.ts";

export const sync = (args = {}) => tool("sync_branch", args);

/** A line for each commit, oldest first. */
export const log = (repo, range, format = "%an|%s") =>
  repo.git.run("log", "--reverse", "--first-parent", `--format=${format}`, range).trim().split("\n");

export const isSigned = (repo, ref) => /^gpgsig /m.test(repo.git.run("cat-file", "commit", ref));

/** Adds a commit to a pull request, under someone's name. */
export function contribute(pull, changes, message, by) {
  const { git } = pull.repo;
  const sha = git.commit(`refs/pull/${pull.number}/head`, changes, { message, by });
  if (!pull.head.isFork) git.run("update-ref", `refs/heads/${pull.head.ref}`, sha);
  pull.head = { ...pull.head, sha };
  return sha;
}

export const CHAT = { HEDDLE_API_TOKEN: "a-token-of-the-admin" };

/** Speaks as an admin through the API, which is a chat. Heddle must have the settings `CHAT`. */
export async function post(url, body) {
  const headers = { authorization: `Bearer ${CHAT.HEDDLE_API_TOKEN}`, "content-type": "application/json" };
  return (await fetch(`${url}/api/v1/messages`, { method: "POST", headers, body: JSON.stringify(body) })).json();
}
