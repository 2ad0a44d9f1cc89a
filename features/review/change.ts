import { OutsideError } from "../../core/errors/outside-error.ts";
import type { ChangedFile, Repository } from "../../core/forge/repository.ts";
import { linesOf } from "../../core/text.ts";

/** What a person has written on a change. */
export type Said = { author: string; text: string; path?: string; line?: number };

/** What is to be reviewed, wherever it comes from. */
export type Change = {
  /** Guidance is read at this commit, which the change's author cannot write to. */
  base: string;
  head: string;
  files: ChangedFile[];
  /** How many more files there are than the Forge lists. */
  unlisted: number;
  /** Its description, linked issues and CI results. */
  background: { of: string; text: string }[];
  /** The numbers of the issues in `background`. */
  issues?: number[];
  said: Said[];
};

/** For `catch`: a review goes on without what it can never have, and waits for what it may yet get. */
export function unlessPassing(error: unknown): undefined {
  if (!(error instanceof OutsideError) || error.isPassing) throw error;
}

/** A file's lines, or none where it is missing or is no text. */
export type Sources = (path: string) => Promise<string[]>;

export function sourcesAt(repository: Repository, sha: string): Sources {
  const read = new Map<string, Promise<string[]>>();
  async function load(path: string) {
    const text = await repository.read(sha, path).catch(unlessPassing);
    return text ? linesOf(text) : [];
  }
  return (path) => {
    const lines = read.get(path) ?? load(path);
    read.set(path, lines);
    return lines;
  };
}

/** All of a change that its readers are shown. */
export function wordsOf({ files, background, said }: Change): string {
  const written = [...background, ...said].map(({ text }) => text);
  return [...written, ...files.map(({ patch }) => patch)].join("\n");
}
