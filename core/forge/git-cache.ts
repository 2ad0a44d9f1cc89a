import { createHash, randomUUID } from "node:crypto";
import { constants, mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { OutsideError, type OutsideErrorKind } from "../errors/outside-error.ts";
import { authorising, blameMachine, type GitResult, runGit } from "./git.ts";

// The cache takes no lock, so a kill leaves none and processes never wait for each other. Each fetch writes refs
// of its own, and objects arrive as whole packs that are never dropped: a commit that is there is there in full.

export type Remote = { url: string; token: string };

const FETCH_TIMEOUT_MS = 10 * 60_000;
const MAX_PACKS = 20;

/** git tells these apart only in words. */
const REFUSALS: [RegExp, OutsideErrorKind, string][] = [
  [/could not read Username|Authentication failed|error: 401/, "authentication", "Heddle's token was refused"],
  [/error: 429|rate limit/i, "rate_limit", "its server is limiting requests"],
  [/error: 413/, "invalid", "that is more than its server takes at once"],
  [/error: 403/, "permission", "Heddle has no such right to its contents"],
  [/repository '.*' not found|does not appear to be a git repo/, "not_found", "it is gone, or hidden from Heddle"],
];
const NO_SUCH_REF = /couldn't find remote ref|not our ref|unadvertised object/;

/** Undefined when the cache has no such commit, or several that start so. */
export async function findCommit(folder: string, name: string): Promise<string | undefined> {
  const { code, output } = await runGit(folder, ["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`]);
  return code === 0 ? output.trim() : undefined;
}

/** Fetches a ref or a sha, and gives its commit where it has one. A pattern of refs brings only their objects. */
export function fetchCommit(folder: string, remote: Remote, source: string): Promise<string | undefined> {
  return fetching(folder, remote, source, async (incoming) => {
    const sha = await findCommit(folder, incoming);
    // The next fetch tells the server of this commit, and so gets only what is new.
    const kept = `refs/kept-${createHash("sha256").update(source).digest("hex")}`;
    if (sha) await rename(join(folder, incoming), join(folder, kept));
    return sha;
  });
}

/** Whether the cache has a commit, once it has been fetched if need be. */
export const hasCommit = async (folder: string, remote: Remote, sha: string): Promise<boolean> =>
  Boolean((await findCommit(folder, sha)) ?? (await fetchCommit(folder, remote, sha)));

/** Whether a commit is in the history of a branch that the server has now. Most are in the default one's. */
export async function isOnBranch(folder: string, remote: Remote, sha: string): Promise<boolean> {
  const head = await fetchCommit(folder, remote, "HEAD");
  if (head && (await runGit(folder, ["merge-base", "--is-ancestor", "--end-of-options", sha, head])).code === 0)
    return true;
  const found = await fetching(folder, remote, "refs/heads/*", (incoming) =>
    runGit(folder, ["for-each-ref", "--count=1", `--contains=${sha}`, incoming]),
  );
  return found?.code === 0 && found.output !== "";
}

/** `read` is given the ref that holds what came, which lasts only as long. Undefined where there is no such source. */
async function fetching<Found>(
  folder: string,
  { url, token }: Remote,
  source: string,
  read: (incoming: string) => Promise<Found>,
): Promise<Found | undefined> {
  await ensureFolder(folder);
  const incoming = `refs/incoming-${randomUUID()}`;
  const refspec = `+${source}:${incoming}${source.endsWith("*") ? "/*" : ""}`;
  const config = {
    ...(token && authorising(token)),
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
    "fetch.unpackLimit": "1",
  };
  const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
  try {
    const options = { config, usesRemote: true, timeoutMs: FETCH_TIMEOUT_MS };
    const result = await runGit(folder, ["fetch", ...flags, "--", url, refspec], options);
    if (NO_SUCH_REF.test(result.complaint)) return undefined;
    await blameMachine(folder, result, result.complaint.replace(/^.*remote.*$/gm, "")).catch(async (error: unknown) => {
      // Half a pack would keep the disk full.
      await removeLeftovers(folder, 0);
      throw error;
    });
    if (result.code !== 0) throw remoteError(result);
    const found = await read(incoming);
    await tidyPacks(folder);
    return found;
  } finally {
    await rm(join(folder, incoming), { recursive: true, force: true });
  }
}

/** All that git needs of a bare repository. Unlike `git init`, it may be cut short, or run twice at once. */
async function ensureFolder(folder: string): Promise<void> {
  for (const part of ["objects/pack", "refs"]) await mkdir(join(folder, part), { recursive: true, mode: 0o700 });
  await writeFile(join(folder, "HEAD"), "ref: refs/heads/none\n", { flag: constants.O_CREAT | constants.O_WRONLY });
}

/** What a fetch that was cut short left behind. */
async function removeLeftovers(folder: string, ageMs: number): Promise<void> {
  const packs = join(folder, "objects/pack");
  for (const name of (await readdir(packs)).filter((each) => /^\.?tmp|\.keep$/.test(each))) {
    const file = await stat(join(packs, name)).catch(() => undefined);
    if (file && file.mtimeMs <= Date.now() + 1 - ageMs) await rm(join(packs, name), { force: true });
  }
}

async function tidyPacks(folder: string): Promise<void> {
  await removeLeftovers(folder, FETCH_TIMEOUT_MS);
  const names = await readdir(join(folder, "objects/pack"));
  if (names.filter((name) => name.endsWith(".pack")).length <= MAX_PACKS) return;
  // Joins the small packs only. If it fails, a later fetch tries again.
  await runGit(folder, ["repack", "-dnq", "--geometric=2", "--no-write-bitmap-index"]);
}

export function remoteError({ code, complaint }: GitResult, done = "fetched"): OutsideError {
  const other = code === "too_slow" ? "it took too long" : `git says "${complaint.split("\n")[0]?.slice(0, 300)}"`;
  const [, kind = "unreachable", reason = other] = REFUSALS.find(([words]) => words.test(complaint)) ?? [];
  return new OutsideError(kind, `The repository could not be ${done}: ${reason}.`);
}
