import { z } from "zod";
import type { Setting } from "../../../../core/forge/git-push.ts";
import type { Client } from "./api.ts";
import { ignoring } from "./errors.ts";

const sha = z.object({ sha: z.string() });
const commit = sha.extend({ parents: sha.array(), commit: z.object({ message: z.string() }) });
const merging = z.object({ merged: z.boolean(), merge_commit_sha: z.string().nullish() });

/** GitHub signs a commit that an App makes, if it is told no author, committer or signature. */
export async function signCommit(client: Client, parameters: Parameters<Setting["sign"]>[0]) {
  const made = client.write("POST", "/git/commits", { parameters, schema: sha });
  return (await made.catch(ignoring("invalid", "not_found", "permission")))?.sha;
}

/** By the repository's rulesets. Only an admin may read a classic protection rule. */
export async function requiresSignatures(client: Client, branch: string): Promise<boolean> {
  const rules = client.list("/rules/branches/{branch}", z.object({ type: z.string() }).array(), { branch });
  return (
    (await rules.catch(ignoring("not_found", "permission")))?.some(({ type }) => type === "required_signatures") ??
    false
  );
}

export async function commitsOfPull(client: Client, number: number): Promise<string[]> {
  const { merged, merge_commit_sha: sha } = await client.get(`/pulls/${number}`, merging);
  const own = (await client.list(`/pulls/${number}/commits`, commit.array())).filter(
    ({ parents }) => parents.length < 2,
  );
  const landed = merged && sha ? await client.get("/commits", commit.array(), { sha, per_page: 100 }) : [];
  const [last] = landed;
  const isSame = (one: z.infer<typeof commit>, index: number) =>
    one.commit.message === own.at(-1 - index)?.commit.message;
  // GitHub does not say how it was merged. A merge keeps the commits, a rebase their messages, and a squash neither.
  if (last?.parents.length !== 1) return own.map((each) => each.sha);
  const copies = landed.slice(0, own.length);
  return (copies.length > 0 && copies.every(isSame) ? copies.toReversed() : [last]).map((each) => each.sha);
}
