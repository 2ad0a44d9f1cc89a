// Real pull requests, each with the defects that people found in it.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { git } from "./git.ts";

const sha = z.string().regex(/^[0-9a-f]{40}$/, "must be a commit's whole hash");

const pullsSchema = z
  .array(
    z.object({
      name: z.string(),
      mirror: z.string().regex(/^\w[\w-]*\/\w[\w.-]*$/, "must be a repository on GitHub, as OWNER/NAME"),
      base: sha,
      head: sha,
      defects: z.array(z.object({ comment: z.string() })),
    }),
  )
  .min(1);

export type Pull = z.infer<typeof pullsSchema>[number];

export function readPulls(file: string): Pull[] {
  const { data, error } = pullsSchema.safeParse(JSON.parse(new TextDecoder().decode(readFileSync(file))));
  if (error) throw new Error(`${file} is no list of pull requests:\n${z.prettifyError(error)}`);
  return data;
}

/** The folder, under `clones`, of a repository that holds its commits. They are fetched only once. */
export function cloneOf({ mirror, base, head }: Pull, clones: string): string {
  const folder = join(clones, mirror);
  if (!existsSync(folder)) {
    mkdirSync(folder, { recursive: true });
    git(folder, "init");
  }
  if (git(folder, "rev-list", "--ignore-missing", "--no-walk", base, head).trim().split("\n").length < 2) {
    console.error(`Fetching ${mirror} into ${folder}`);
    git(folder, "fetch", `https://github.com/${mirror}`, ...[base, head].map((sha) => `${sha}:refs/cases/${sha}`));
  }
  return folder;
}
