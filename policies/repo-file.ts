import { z } from "zod";
import { parseDocumentAs } from "./document.ts";
import { names } from "./patterns.ts";
import { reviewsSchema } from "./reviews.ts";
import { unknownTools } from "./role.ts";
import { conditionSchema, faultsOfTexts } from "./rules.ts";

export const REPO_FILE = ".github/heddle.yml";

/** Nothing that can be written here gives anyone a right. */
export const repoFileSchema = z
  .strictObject({
    reviews: reviewsSchema.describe(
      "How this repository is reviewed. Each value here takes the place of the policy's, but cannot weaken `reviews.block`.",
    ),
    setup: z
      .string()
      .max(4000)
      .describe(
        "The command that installs what the tests need. Default: by `package-lock.json`, `pnpm-lock.yaml`, `yarn.lock`, `go.sum`, `Cargo.lock` or `Gemfile.lock`, or into `.venv` by `uv.lock`, `poetry.lock` or `requirements.txt`.",
      ),
    checks: z
      .string()
      .trim()
      .min(1)
      .max(4000)
      .describe(
        "The command that a workflow's change must pass. A change cannot choose it, but can edit the tests that it runs. Default: by a `test` script, `go.mod`, `Cargo.toml`, pytest in a lockfile, or a Makefile's `test`.",
      ),
    ignore: z.array(conditionSchema).max(50).describe("Events to ignore, whatever the policy says."),
    strangers: z
      .literal(false, "a repository can close itself to strangers, but only the policy can open it")
      .describe("Closes the repository to strangers, whatever the policy says."),
    tools: z
      .strictObject({
        deny: names.describe("Tools that may not be called."),
        approve: names.describe("Tools whose every call needs an Approval."),
      })
      .partial()
      .describe("Narrows the work that is asked for in this repository, or acts on it."),
  })
  .partial()
  .meta({ title: `Heddle's ${REPO_FILE}` });

export type RepoFile = z.infer<typeof repoFileSchema>;

/** A misspelt tool would deny nothing, in silence. */
export const parseRepoFile = (source: string, tools?: string[]): RepoFile =>
  parseDocumentAs(repoFileSchema, source, (file) => [
    ...faultsOfTexts((file.ignore ?? []).map((when, index) => ({ path: ["ignore", index], when }))),
    ...Object.entries((tools && file.tools) ?? {}).flatMap(([how, given]) =>
      unknownTools(["tools", how], given, tools ?? []),
    ),
  ]);
