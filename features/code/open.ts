import type { Repository } from "../../core/forge/repository.ts";
import { ref as anyRef } from "../../workers/tools/context.ts";

export const ref = anyRef.describe(`${anyRef.description} In a review, "base" is the code without the change.`);

/** How a tool comes by the commit that it reads. */
export type Open<Context> = (
  context: Context,
  where: { repo?: string; ref?: string },
) => Promise<{
  repository: Repository;
  sha: string;
  /** Is told what is shown of it, unless a model may have written to it. */
  note?: (text: string) => void;
}>;

/** A checkout on this machine has no address, and gives only the path again. */
export function linkTo(repository: Repository, sha: string, path: string, line?: number): string | undefined {
  const link = repository.permalink(sha, path, line);
  return /^https?:\/\//.test(link) ? link : undefined;
}
