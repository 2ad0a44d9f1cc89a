import PQueue from "p-queue";
import pTimeout from "p-timeout";
import { OutsideError } from "../../core/errors/outside-error.ts";
import type { ChangedFile, Repository } from "../../core/forge/repository.ts";
import { estimateTokens } from "../../core/models/tokens.ts";
import { template } from "../../core/templates.ts";
import { quoted } from "../../workers/agent/quote.ts";
import { type Span, showInContext, type View } from "./diffs/diff.ts";
import { widen } from "./diffs/widen.ts";
import { findRelated } from "./syntax/related.ts";
import { showRelated } from "./syntax/show-related.ts";
import { type Study, studyFiles } from "./syntax/study.ts";

type Shown = { path: string; text: string };

type Options = Pick<View, "covered" | "isGate"> & {
  /** A file's lines at the head. */
  sources: (path: string) => Promise<string[]>;
  /** What the diff of one reader may take. */
  roomTokens: number;
};

/** Each costs a request to the Forge. */
const MAX_FILES_IN_CONTEXT = 100;
const MAX_FILES_STUDIED = 300;
/** Of the diff's room. */
const SHARES = { functions: 1 / 8, related: 1 / 8 };
/** The first clone of a huge repository takes longer. It goes on, and is there for the reader's own searches. */
const PATIENCE_MS = 30_000;

const relatedNote = template("features/code/notes/related.md")({});

/** These are only a help, since a reader can look for itself. */
function withNone(error: unknown): never[] {
  if (error instanceof OutsideError) return [];
  throw error;
}

/** A change as its readers are shown it: each file's diff, and for any part of those, the code that bears on it. */
export async function viewChange(repository: Repository, head: string, files: ChangedFile[], options: Options) {
  const { sources, roomTokens, covered, isGate } = options;
  const isEdited = ({ status, patch }: ChangedFile) => patch && (status === "modified" || status === "renamed");
  const widened = new Set(files.filter(isEdited).slice(0, MAX_FILES_IN_CONTEXT));
  const read = await new PQueue({ concurrency: 8 }).addAll(
    files.map((file) => async () => ({ file, source: widened.has(file) ? await sources(file.path) : undefined })),
  );
  const studies = await studyFiles(read.slice(0, MAX_FILES_STUDIED)).catch(withNone);
  const related = await pTimeout(findRelated(repository, head, studies).catch(withNone), {
    milliseconds: PATIENCE_MS,
    fallback: () => [],
  });

  const studyOf = new Map(studies.map((study) => [study.file, study]));
  const show = (reaches: Map<Study, Span[]>): Shown[] =>
    read.map(({ file, source }) => {
      const study = studyOf.get(file);
      const syntax = study && { definitions: study.after.definitions, reach: reaches.get(study) };
      return { path: file.path, text: showInContext(file, { source, covered, isGate, ...syntax }) };
    });
  const least = show(widen(studies, 0)).reduce((sum, { text }) => sum + estimateTokens(text), 0);
  // A change that fits one reader still does.
  const spare = least > roomTokens ? roomTokens : roomTokens * 0.98 - least;

  return {
    shown: show(widen(studies, Math.min(spare, roomTokens * SHARES.functions))),
    relatedTo: (part: Shown[]): string => {
      const seen = new Set(
        part.flatMap(({ path, text }) => text.match(/^\d+(?=\t)/gm)?.map((line) => `${line} ${path}`)),
      );
      const theirs = related.filter(({ path }) => part.some((each) => each.path === path));
      const text = showRelated(theirs, (path, line) => seen.has(`${line} ${path}`), roomTokens * SHARES.related);
      return text && `## Related code\n${relatedNote}\n${quoted(text)}`;
    },
  };
}
