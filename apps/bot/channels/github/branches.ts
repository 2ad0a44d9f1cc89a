import { join } from "node:path";
import { z } from "zod";
import { LookUps } from "../../../../core/channels/look-ups.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Branches } from "../../../../core/forge/branches.ts";
import { isOnBranch } from "../../../../core/forge/git-cache.ts";
import { pushPatch } from "../../../../core/forge/git-push.ts";
import type { Place } from "../../../../core/places/places.ts";
import type { Access } from "./access.ts";
import type { Client } from "./api.ts";
import type { Connection } from "./connection.ts";
import { ignoring, isKind } from "./errors.ts";
import { targetOf } from "./threads.ts";

/** A token lasts an hour, and a Job may wait for its turn before it fetches. */
const TOKEN_TTL_MS = 30 * 60_000;
const COMMIT_TTL_MS = 60_000;

const fix = (what: string) => `Its owner can grant ${what} under Permissions in the App's settings.`;

const LACKS = {
  read: `The GitHub App may not read this repository's contents. ${fix("Contents")}`,
  write: `The GitHub App may not write to this repository. ${fix("write access to Contents")}`,
  workflows: `The GitHub App may not change files in .github/workflows. Undo those changes, and describe them for a person to make. ${fix("Workflows")}`,
  behind: `The files in .github/workflows have changed since this work began, and the GitHub App may not push the older ones. Call sync_branch, test again, then push. ${fix("Workflows")}`,
};

const PERMISSIONS = {
  read: { contents: "read" },
  write: { contents: "write" },
  workflows: { contents: "write", workflows: "write" },
  behind: { contents: "write", workflows: "write" },
};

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
    if (!grant) throw new OutsideError("permission", LACKS[right]);
    return grant.data.token;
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
      remote: async () => ({
        url: `${webUrl}/${place.name}.git`,
        token: await readTokens.ensure(JSON.stringify(place.address), () => createToken(place, "read")),
      }),
      async push(push, coAuthor) {
        if (push.branch === (await branches.defaultBranch()))
          throw new OutsideError("permission", `${push.branch} is the default branch, to which Heddle never pushes.`);
        const trailer = coAuthor ? `\n\nCo-authored-by: ${await signature(client, coAuthor)}` : "";
        const setting = {
          cache,
          remote: await branches.remote(),
          author: await signature(client, `github:${await identity.slug()}[bot]`),
          tokenFor: (paths: string[]) =>
            createToken(place, paths.some((path) => path.startsWith(".github/workflows/")) ? "workflows" : "write"),
        };
        const signed = { ...push, message: push.message + trailer };
        return pushPatch(setting, signed).catch((error: unknown) => {
          // GitHub counts a workflow file as changed if no branch has it any longer, whatever the commit touches.
          if (!isKind(error, "invalid") || !error.message.includes("`workflows`")) throw error;
          return pushPatch({ ...setting, tokenFor: () => createToken(place, "behind") }, signed);
        });
      },
    };
    return branches;
  };
}
