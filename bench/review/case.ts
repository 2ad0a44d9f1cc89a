import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { parseDocumentAs } from "../../policies/document.ts";
import { git } from "./git.ts";

const inside = z
  .string()
  .refine((path) => !/^\/|(?:^|\/)\.(?:\.|git)(?:\/|$)/i.test(path), "stay inside the repository");
const edits = z.array(z.strictObject({ replace: z.string().min(1), with: z.string() }));

const defect = z.strictObject({
  about: z.string(),
  /** Each `code` occurs once in its file, after the change. */
  at: z.array(z.strictObject({ path: inside, code: z.string().min(1) })).min(1),
  words: z.array(z.string().min(1)).min(1),
});

const caseSchema = z
  .strictObject({
    written_by: z.string(),
    repository: z.strictObject({ path: z.string(), base: z.string(), head: z.string() }).optional(),
    title: z.string().default("Change files"),
    files: z.record(inside, z.string()).default({}),
    /** A file's new text, its edits, or null to delete it. */
    change: z.record(inside, z.union([z.string(), edits, z.null()])).optional(),
    defects: z.array(defect),
  })
  .refine(({ repository, change }) => !repository !== !change, "give either `repository`, or `files` and `change`");

type Case = z.infer<typeof caseSchema>;

export type Defect = { about: string; words: string[]; places: { path: string; first: number; last: number }[] };

/** A git repository to run `heddle review HEAD --base BASE` in. It holds nothing of the defects' descriptions. */
export type Prepared = { folder: string; base: string; head: string; writtenBy: string; defects: Defect[] };

function onlyPlace(text: string, part: string, path: string): number {
  const at = text.indexOf(part);
  if (at < 0 || text.includes(part, at + 1)) throw new Error(`${JSON.stringify(part)} must occur once in ${path}`);
  return at;
}

function build({ files, change = {}, title }: Case, folder: string) {
  function commit(changes: NonNullable<Case["change"]>, message: string) {
    for (const [path, given] of Object.entries(changes)) {
      const file = join(folder, path);
      mkdirSync(dirname(file), { recursive: true });
      if (given === null) rmSync(file);
      else if (typeof given === "string") writeFileSync(file, given);
      else {
        for (const edit of given) {
          const text = readFileSync(file, "utf8");
          const at = onlyPlace(text, edit.replace, path);
          writeFileSync(file, text.slice(0, at) + edit.with + text.slice(at + edit.replace.length));
        }
      }
    }
    git(folder, "add", "--all", "--force");
    git(folder, "commit", "--allow-empty", "--message", message);
  }
  git(folder, "init");
  commit(files, "Begin");
  commit(change, title);
  return { folder, base: "HEAD~1", head: "HEAD" };
}

/** `scratch` is an empty folder. */
export function prepare(file: string, scratch: string): Prepared {
  const given = parseDocumentAs(caseSchema, readFileSync(file, "utf8"));
  const { repository } = given;
  const made = repository ? { ...repository, folder: resolve(dirname(file), repository.path) } : build(given, scratch);
  const defects = given.defects.map(({ about, words, at }) => {
    const places = at.map(({ path, code }) => {
      const text = git(made.folder, "show", `${made.head}:${path}`);
      const first = text.slice(0, onlyPlace(text, code, path)).split("\n").length;
      return { path, first, last: first + code.trimEnd().split("\n").length - 1 };
    });
    return { about, words, places };
  });
  return { ...made, writtenBy: given.written_by, defects };
}
