import PQueue from "p-queue";
import type { ChangedFile, Repository } from "../../core/forge/repository.ts";
import { isAsset } from "../code/index.ts";
import { type Change, unlessPassing } from "./change.ts";

/** Each costs a request or two to the Forge. */
const MAX_LOOKED_AT = { usually: 100, atGate: 1000 };

/**
 * One NUL byte makes git show no diff of a source file, as if it were empty, or only moved or made executable, and
 * GitHub does the same with the last files of a very large change. Reading it tells those apart. Past the limit, only
 * a moved file is taken on trust, and only where no merge hangs on it.
 */
export async function findDisguised(repository: Repository, change: Change, isGate = false): Promise<Set<ChangedFile>> {
  const { base, head, files } = change;
  const blank = files.filter(({ path, patch, status }) => !patch && status !== "removed" && !isAsset(path, isGate));
  const isMoved = ({ status }: ChangedFile) => status === "renamed";
  const suspects = [...blank.filter((file) => !isMoved(file)), ...blank.filter(isMoved)];
  const beyond = suspects.splice(isGate ? MAX_LOOKED_AT.atGate : MAX_LOOKED_AT.usually);
  const disguised = new Set(beyond.filter((file) => isGate || !isMoved(file)));

  /** Null where it is refused, and undefined where it is missing. */
  const read = (sha: string, path: string) =>
    repository.read(sha, path).catch((error: unknown) => unlessPassing(error) ?? null);
  async function hidesText({ path, previousPath = path, status }: ChangedFile): Promise<boolean> {
    const now = await read(head, path);
    if (now === undefined) return status !== "renamed";
    if (now === null) return true;
    return now !== (status === "added" ? "" : await read(base, previousPath));
  }
  await new PQueue({ concurrency: 8 }).addAll(
    suspects.map((file) => async () => {
      if (await hidesText(file)) disguised.add(file);
    }),
  );
  return disguised;
}
