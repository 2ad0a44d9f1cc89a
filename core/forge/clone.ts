import PQueue from "p-queue";
import { OutsideError } from "../errors/outside-error.ts";
import { checkedSha, isFullSha } from "./git.ts";
import { fetchCommit, findCommit, type Remote } from "./git-cache.ts";
import { type Links, readGitFolder } from "./git-reader.ts";
import type { Repository } from "./repository.ts";

type CloneOptions = { folder: string; remote: () => Promise<Remote>; links: Links };

/** How long the answer for a branch is used before the server is asked again. */
const FRESH_MS = 3000;
const SHA = /^[\da-f]{7,40}$/i;
/** What git allows in no ref's name, and what would give a refspec another meaning. */
const NOT_A_NAME = /^[-+]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|(?:^|\/)[./]|[./]$|\.lock(?:\/|$)/u;

/**
 * A Repository on a bare clone in `folder`, fetched as it is needed. Processes may share the folder.
 * Keep one for each repository: calls that share it share their fetches.
 */
export function openClone({ folder, remote, links }: CloneOptions): Repository {
  const reader = readGitFolder(folder, links);
  // One at a time, or two first fetches would each download the whole history.
  const queue = new PQueue({ concurrency: 1 });
  const recent = new Map<string, Promise<string | undefined>>();

  function fetchOnce(source: string): Promise<string | undefined> {
    const known = recent.get(source);
    if (known) return known;
    const fetched = queue.add(async () => fetchCommit(folder, await remote(), source));
    const forget = () => recent.delete(source);
    recent.set(source, fetched);
    fetched.then((sha) => (isFullSha(source) && sha ? forget() : setTimeout(forget, FRESH_MS).unref()), forget);
    return fetched;
  }

  async function lookUp(ref: string): Promise<string | undefined> {
    if (!SHA.test(ref)) return fetchOnce(ref);
    const sha = (await findCommit(folder, ref)) ?? (await fetchOnce(ref));
    if (sha || isFullSha(ref)) return sha;
    // No server looks up a short sha.
    await fetchOnce("refs/heads/*");
    return findCommit(folder, ref);
  }

  async function resolve(given?: string): Promise<string> {
    const ref = given || "HEAD";
    const kinds = "a branch, a tag, a sha of 7 or more characters, or pull/N/head";
    if (NOT_A_NAME.test(ref)) throw new OutsideError("invalid", `${JSON.stringify(ref)} is not ${kinds}.`);
    const sha = await lookUp(ref);
    if (sha) return sha;
    if (ref === "HEAD") throw new OutsideError("not_found", "The repository is empty.");
    throw new OutsideError("not_found", `The repository has no ${JSON.stringify(ref)}. Give ${kinds}.`);
  }

  const ensure = (sha: string) => resolve(checkedSha(sha));
  return {
    resolve,
    files: async (sha) => reader.files(await ensure(sha)),
    read: async (sha, path) => reader.read(await ensure(sha), path),
    readAll: async (sha, paths) => reader.readAll(await ensure(sha), paths),
    search: async (sha, query) => reader.search(await ensure(sha), query),
    commits: async (sha, query) =>
      reader.commits(await ensure(sha), { ...query, since: query.since && (await ensure(query.since)) }),
    commit: async (sha) => reader.commit(await ensure(sha)),
    permalink: (sha, path, line) => reader.permalink(sha, path, line),
  };
}
