import { isDeepStrictEqual } from "node:util";
import { applyPatch, structuredPatch } from "diff";
import { z } from "zod";
import { parseDocumentAs } from "../../policies/document.ts";
import { Refusal } from "../../policies/refusal.ts";
import { type Change, editYaml, isRecord } from "./edit.ts";

/** Two edits of one text. */
export const editsSchema = z.object({ base: z.string(), mine: z.string(), theirs: z.string() });

type Edits = z.infer<typeof editsSchema>;

function unlessRefused(merge: () => string | false): string | false {
  try {
    return merge();
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

/** Both in one text. False where they touch the same lines, or `read` refuses what they come to. */
export const mergeLines = ({ base, mine, theirs }: Edits, read: (source: string) => unknown) =>
  unlessRefused(() => {
    const both = applyPatch(theirs, structuredPatch("", "", base, mine, "", "", { context: 2 }));
    if (both) read(both);
    return both;
  });

const valuesIn = (source: string) => parseDocumentAs(z.unknown(), source);

/** What takes their changes into my values. */
function theirChanges(path: string[], base: unknown, mine: unknown, theirs: unknown): Change[] {
  if (isDeepStrictEqual(theirs, base) || isDeepStrictEqual(theirs, mine)) return [];
  if (isDeepStrictEqual(mine, base)) return [{ path, value: theirs }];
  const [was = {}, my = {}, their = {}] = [base, mine, theirs];
  if (!isRecord(was) || !isRecord(my) || !isRecord(their)) throw new Refusal("conflict", "Both changed one value.");
  return Object.keys({ ...was, ...their }).flatMap((key) =>
    theirChanges([...path, key], was[key], my[key], their[key]),
  );
}

/** By lines or, as where each has added the same section, by values. False if that would lose a comment of theirs. */
export const mergeYaml = ({ base, mine, theirs }: Edits) =>
  mergeLines({ base, mine, theirs }, valuesIn) ||
  unlessRefused(() => {
    const changes = theirChanges([], valuesIn(base), valuesIn(mine), valuesIn(theirs));
    if (changes.some(({ path }) => path.length === 0)) return false;
    const both = editYaml(mine, changes);
    const comments = theirs.match(/(?<=^|\s)#.*/g) ?? [];
    return comments.every((comment) => base.includes(comment) || both.includes(comment)) && both;
  });
