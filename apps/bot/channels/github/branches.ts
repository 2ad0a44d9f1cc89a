import { join } from "node:path";
import { z } from "zod";
import { LookUps } from "../../../../core/channels/look-ups.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Branches, Push } from "../../../../core/forge/branches.ts";
import { hasCommit, isOnBranch } from "../../../../core/forge/git-cache.ts";
import { inScratch } from "../../../../core/forge/git-commits.ts";
import { listHeads, pushPatch, RefusedPush, type Setting } from "../../../../core/forge/git-push.ts";
import type { Place } from "../../../../core/places/places.ts";
import type { Access } from "./access.ts";
import type { Client } from "./api.ts";
import { commitsOfPull, requiresSignatures, signCommit } from "./commits.ts";
import type { Connection } from "./connection.ts";
import { ignoring, isKind } from "./errors.ts";
import { targetOf } from "./threads.ts";

/** A token lasts an hour, and a Job may wait for its turn before it fetches. */
const TOKEN_TTL_MS = 30 * 60_000;
const COMMIT_TTL_MS = 60_000;

const LACKS = {
  read: "The GitHub App may not read this repository's contents.",
  write: "The GitHub App may not write to this repository.",
  workflows:
    "The GitHub App may not change files in .github/workflows. Undo those changes, and describe them for a person to make.",
  behind:
    "The files in .github/workflows are not as any branch has them, so the GitHub App may not push them. If they have changed since this work began, call sync_branch, test again, then push.",
};

const PERMISSIONS = {
  read: { contents: "read" },
  write: { contents: "write" },
  workflows: { contents: "write", workflows: "write" },
  behind: { contents: "write", workflows: "write" },
};

const CHECK_TIMED_OUT = /Unable to determine if workflow/;
const PROTECTED = /protected branch|rule violations/i;
/** In a very large repository the check may never finish. */
const SLOW_CHECK_PATIENCE_MS = 30 * 60_000;

function slowCheck({ date }: Push): OutsideError {
  const what = "GitHub's check of the push for workflow files timed out";
  if (Date.now() - date.getTime() < SLOW_CHECK_PATIENCE_MS) return new OutsideError("unreachable", what);
  return new OutsideError(
    "invalid",
    `${what} each time for half an hour. Your changes are kept. An App with the Workflows permission is spared that check.`,
  );
}

function explained(error: RefusedPush, { branch }: Push): OutsideError {
  if (!PROTECTED.test(error.said)) return error;
  return new OutsideError(
    "permission",
    `${branch} is protected, so nothing was pushed. Your changes are kept. If it is a branch that takes only pull requests, call sync_branch with it as new_branch_from, then open_pull_request. GitHub says: ${error.said.slice(0, 600)}`,
  );
}

export function createBranches(
  { app, api, identity, host }: Connection,
  webUrl: string,
  userOf: Access["userOf"],
): (place: Place) => Branches {
  const readTokens = new LookUps<string>(TOKEN_TTL_MS);
  const ownCommits = new LookUps<boolean>(COMMIT_TTL_MS);

  async function createToken(place: Place, right: keyof typeof PERMISSIONS): Promise<string> {
    const installation = await app.installationOf(place.name);
    if (!installation) throw new OutsideError("permission", `The GitHub App is not installed on ${place.name}`);
    const parameters = {
      installation,
      repository_ids: [BigInt(targetOf(place).id ?? 0)],
      permissions: PERMISSIONS[right],
    };
    const route = "POST /app/installations/{installation}/access_tokens";
    const grant = await app
      .ask({ route, parameters, schema: z.object({ token: z.string() }) })
      .catch(ignoring("invalid"));
    if (grant) return grant.data.token;
    // The refusal is certain, so a look-up that fails must not make it seem otherwise.
    const advice = await app.whatIsLacking(targetOf(place), PERMISSIONS[right]).catch(() => "");
    throw new OutsideError("permission", `${LACKS[right]} ${advice ?? ""}`.trim());
  }

  /** GitHub knows an account in a commit by this address. */
  async function signature(client: Client, actor: string): Promise<string> {
    const { id, login } = (await userOf(client, actor)) ?? { login: actor.replace(/^github:/, "") };
    return `${login} <${id ? `${id}+` : ""}${login}@users.noreply.${new URL(webUrl).hostname}>`;
  }

  return (place) => {
    const client = api.of(place);
    const cache = join(host.cacheFolder, `${place.id.replace(":", "-")}.git`);
    const branches: Branches = {
      contain: (sha) =>
        ownCommits.ensure(`${place.id} ${sha}`, async () => isOnBranch(cache, await branches.remote(), sha)),
      defaultBranch: async () => (await client.get("", z.object({ default_branch: z.string() }))).default_branch,
      list: () => inScratch(cache, async (scratch) => listHeads(scratch, await branches.remote())),
      commitsOf: (number) => commitsOfPull(client, number),
      async diff(base, head) {
        for (const sha of [base, head])
          if (!(await hasCommit(cache, await branches.remote(), sha)))
            throw new OutsideError("not_found", `The repository no longer has the commit ${sha.slice(0, 7)}.`);
        return inScratch(cache, async ({ git }) =>
          git("diff-tree", "-r", "-p", "--binary", "--no-renames", await git("merge-base", base, head), head),
        );
      },
      remote: async () => ({
        url: `${webUrl}/${place.name}.git`,
        token: await readTokens.ensure(JSON.stringify(place.address), () => createToken(place, "read")),
      }),
      async push(push, coAuthor) {
        if (push.branch === (await branches.defaultBranch()))
          throw new OutsideError("permission", `${push.branch} is the default branch, to which Heddle never pushes.`);
        const trailer = coAuthor ? `\n\nCo-authored-by: ${await signature(client, coAuthor)}` : "";
        const ruled = push.picks?.length ? [push.branch, push.into ?? (await branches.defaultBranch())] : [];
        const setting: Setting = {
          cache,
          remote: await branches.remote(),
          author: await signature(client, `github:${await identity.slug()}[bot]`),
          tokenFor: (paths) =>
            createToken(place, paths.some((path) => path.startsWith(".github/workflows/")) ? "workflows" : "write"),
          sign: (commit) => signCommit(client, commit),
          signsAll: (await Promise.all(ruled.map((each) => requiresSignatures(client, each)))).includes(true),
        };
        const credited = { ...push, message: push.message + trailer };
        return pushPatch(setting, credited)
          .catch((error: unknown) => {
            // GitHub counts a workflow file as changed if no branch has it any longer, whatever the commit touches.
            if (!(error instanceof RefusedPush && error.said.includes("`workflows`"))) throw error;
            const isSlow = CHECK_TIMED_OUT.test(error.said);
            // With that permission it has nothing to check.
            const tokenFor = () =>
              createToken(place, "behind").catch((lack: unknown) => {
                throw isSlow && isKind(lack, "permission") ? slowCheck(push) : lack;
              });
            return pushPatch({ ...setting, tokenFor }, credited);
          })
          .catch((error: unknown) => {
            if (!(error instanceof RefusedPush)) throw error;
            throw CHECK_TIMED_OUT.test(error.said) ? slowCheck(push) : explained(error, push);
          });
      },
    };
    return branches;
  };
}
