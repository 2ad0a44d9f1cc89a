import { OutsideError } from "../errors/outside-error.ts";
import type { Push, Pushed } from "./branches.ts";
import { authorising, checkedSha, type GitResult, runGit } from "./git.ts";
import { fetchCommit, hasCommit, type Remote, remoteError } from "./git-cache.ts";
import { GIT_TIMEOUT_MS, inScratch, type Made, makeCommits, type Scratch } from "./git-commits.ts";

export type Setting = {
  /** The cached clone, and how to fill it. */
  cache: string;
  remote: Remote;
  /** `Name <address>` */
  author: string;
  /** A token that may write these paths. */
  tokenFor: (paths: string[]) => Promise<string>;
  /** Has the service make a commit as Heddle, which it signs. It has the tree already. Undefined if it will not. */
  sign: (commit: Pick<Made, "tree" | "parents" | "message">) => Promise<string | undefined>;
  /** Others' commits are signed too, and so keep their authors only as co-authors. */
  signsAll: boolean;
};

/** The service has seen the push, and will not have it. */
export class RefusedPush extends OutsideError {
  constructor(readonly said: string) {
    super("invalid", `The push was refused: ${said.slice(0, 600)}`);
  }
}

/** A fault of the service's, though it is put as a refusal. */
const PASSING = /remote failure|internal server error|error in commit_refs/i;

async function askRemote(folder: string, { url, token }: Remote, command: string, ...args: string[]) {
  const options = { config: authorising(token), usesRemote: true, timeoutMs: GIT_TIMEOUT_MS };
  return runGit(folder, [...command.split(" "), "--", url, ...args], options);
}

/** The head of each branch that fits the pattern, by its name. */
export async function listHeads({ folder }: Scratch, remote: Remote, pattern = "*"): Promise<Map<string, string>> {
  const result = await askRemote(folder, remote, "ls-remote --heads", `refs/heads/${pattern}`);
  if (result.code !== 0) throw remoteError(result);
  const rows = result.output.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm);
  return new Map(Array.from(rows, ([, sha = "", name = ""]) => [name, sha]));
}

export async function pushPatch(setting: Setting, push: Push): Promise<Pushed> {
  const { cache, remote } = setting;
  const { branch, parent, tip, picks = [] } = push;
  const from = tip ?? parent;
  for (const sha of [parent, from, ...picks]) if (!(await hasCommit(cache, remote, checkedSha(sha)))) return MOVED;

  return inScratch(cache, async (scratch) => {
    const made = await makeCommits(scratch, setting.author, push);
    const look = async () => (await listHeads(scratch, remote, branch)).get(branch);
    async function outcome(at: string | undefined): Promise<Pushed | undefined> {
      if (!at || (at === from && made.length > 0)) return;
      const found = (await hasCommit(cache, remote, at)) && (await findMade(scratch, made, from, at));
      return found ? arrived(found) : MOVED;
    }
    // The commit itself tells, since a server can make one without signing it.
    async function arrived(sha: string): Promise<Pushed> {
      const [headers = ""] = (await scratch.git("cat-file", "commit", sha)).split("\n\n");
      return toSign(setting, made).length === 0 || /^gpgsig/m.test(headers) ? { sha } : { sha, isUnsigned: true };
    }

    // Git alone would also push onto a branch that someone has rewound, and so bring back what they took out.
    const at = await look();
    const earlier = await outcome(at);
    if (earlier) return earlier;
    // Git sends the whole history unless it has the head of some branch.
    if (!at) await fetchCommit(cache, remote, "HEAD");

    const unsigned = made.at(-1)?.sha ?? from;
    const paths = await scratch.git(
      "diff-tree",
      "-r",
      "-z",
      "-c",
      "--name-only",
      "--no-commit-id",
      ...range(push, unsigned),
    );
    const writer = { url: remote.url, token: await setting.tokenFor(paths.split("\0")) };
    const send = (refspec: string) => askRemote(scratch.folder, writer, "push --porcelain", refspec);
    const sha = (await signed(setting, made, send)) ?? unsigned;

    // Signing takes a while, in which the branch may have been rewound.
    const meanwhile = await outcome(await look());
    if (meanwhile) return meanwhile;
    const result = await send(`${sha}:refs/heads/${branch}`);
    if (result.code === 0) return arrived(sha);
    return (await outcome(await look())) ?? Promise.reject(pushError(result));
  });
}

const MOVED = { moved: true } as const;

/** A merge changes only what differs from both of its parents. */
const range = ({ tip, parent }: Push, head: string) => (tip ? [head] : [parent, head]);

/** A signed commit has another hash each time, so an earlier try is known by its files and parents. */
async function findMade({ git }: Scratch, made: Made[], from: string, at: string): Promise<string | undefined> {
  const log = await git("log", "--first-parent", "--reverse", "--format=%H %T %P", `${from}..${at}`);
  const rows = log.split("\n").map((row) => row.split(" "));
  let last = from;
  for (const [index, { tree, parents }] of made.entries()) {
    const [sha = "", ...found] = rows[index] ?? [];
    if (found.join() !== [tree, last, ...parents.slice(1)].join()) return;
    last = sha;
  }
  return made.length > 0 || at === from ? last : undefined;
}

const toSign = ({ signsAll }: Setting, made: Made[]) => made.filter(({ author }) => signsAll || !author);

/**
 * The files go by git, to a ref that is no branch and starts no CI. The service is then only told a tree's hash, so
 * modes, links, binary files and sizes are nothing to its API. Undefined where it would not sign.
 */
async function signed(setting: Setting, made: Made[], send: (refspec: string) => Promise<GitResult>) {
  const own = toSign(setting, made);
  const unsigned = own.at(-1)?.sha;
  if (!unsigned) return;
  // A try that follows a kill has the same ref, and so takes away what was left.
  const ref = `refs/heddle/${unsigned}`;
  const staged = await send(`${unsigned}:${ref}`);
  const error = staged.code === 0 ? undefined : pushError(staged);
  // A server may take only branches. If it objects to more than that, the branch's own push will say so.
  if (error instanceof RefusedPush && !/workflow/.test(error.said)) return;
  if (error) throw error;
  try {
    let last: string | undefined;
    for (const { tree, parents, message, author } of own) {
      const credited = author ? `${message}\n\nCo-authored-by: ${author}` : message;
      last = await setting.sign({ tree, parents: last ? [last] : parents, message: credited });
      if (!last) return;
    }
    return last && (await fetchCommit(setting.cache, setting.remote, last));
  } finally {
    await send(`:${ref}`);
  }
}

function pushError(result: GitResult): OutsideError {
  const reason = /^!.*\t(.*)$/m.exec(result.output)?.[1];
  if (!reason || PASSING.test(reason)) return remoteError(result, "pushed to");
  const told = Array.from(result.complaint.matchAll(/^remote: *(\S.*?) *$/gm), ([, line]) => line);
  return new RefusedPush([reason, ...told].join(" "));
}
