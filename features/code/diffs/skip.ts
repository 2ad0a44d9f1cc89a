import { extname } from "node:path/posix";
import type { ChangedFile } from "../../../core/forge/repository.ts";
import { firstRules, pathsAmong } from "../../../core/policy/matching.ts";
import type { ReviewSettings } from "../../../policies/reviews.ts";

/** Files that were not reviewed. */
export type LeftOut = {
  why: string;
  paths: string[];
  /** They should have been, so the review is not whole. */
  isGap: boolean;
  /** For some, nothing speaks but a name, which the change's author can choose. */
  isGuess?: boolean;
};

const LOCKFILES = `*.lock *.lockb *.lockfile *.lock.json .terraform.lock.hcl package-lock.json npm-shrinkwrap.json
  pnpm-lock.yaml go.sum go.work.sum Package.resolved`.split(/\s+/);

const GENERATED = `*.min.js *.min.css *.js.map *.css.map *.snap *.pb.go *.pb.cc *.pb.h *_pb2.py *_pb2_grpc.py *.g.dart
  *.generated.* zz_generated.* **/__generated__/ **/node_modules/ vendor/`.split(/\s+/);

/** The last line of `.gitattributes` that speaks of a path decides. Undefined where none does. */
async function markedIn(attributes: string[], paths: string[]): Promise<(path: string) => boolean | undefined> {
  const rules = attributes.flatMap((line) => {
    const [, pattern, unset, value] =
      /^\s*([^#\s]\S{0,499})\s(?:.*\s)?([-!]?)linguist-generated(=false)?/.exec(line) ?? [];
    return pattern ? [{ path: [pattern], isSet: !unset && !value }] : [];
  });
  const deciding = await firstRules(rules.toReversed(), paths);
  return (path) => deciding.get(path)?.isSet;
}

const isSubmodule = ({ patch = "" }: ChangedFile) => /^@@.*(?:\n[-+]Subproject commit [\da-f]+){1,2}\n?$/.test(patch);

type Test = (file: ChangedFile) => boolean;

/** These hold code, or can. */
const PACKED = new Set("zip gz tgz bz2 xz zst 7z tar jar whl wasm bin".split(" "));

/** Nobody expects a diff of these. */
const ASSETS = new Set(
  `png jpg jpeg gif webp avif heic bmp tif tiff ico icns psd pdf doc docx xls xlsx ppt pptx odt ods woff woff2 ttf otf
  eot mp3 mp4 m4a mov avi wav ogg flac webm db sqlite parquet mo`.split(/\s+/),
);

const endingOf = (path: string) => extname(path).slice(1).toLowerCase();

/** Where a merge hangs on the review, an SVG is source, as it can hold a script. */
export function isAsset(path: string, isGate = false): boolean {
  const ending = endingOf(path);
  return ASSETS.has(ending) || PACKED.has(ending) || (ending === "svg" && !isGate);
}

/** A file's own words, such as "generated, do not edit", count for nothing: its author could hide anything so. */
export async function leaveOut(
  files: ChangedFile[],
  attributes: string[],
  { skip = [], isGate }: Pick<ReviewSettings, "skip" | "isGate"> = {},
  disguised = new Set<ChangedFile>(),
) {
  const names = [...new Set(files.flatMap(({ path, previousPath = path }) => [path, previousPath]))];
  const isMarked = await markedIn(attributes, names);
  const lockfiles = await pathsAmong(LOCKFILES, names);
  const generated = await pathsAmong(isGate ? [] : GENERATED, names);
  const skipped = await pathsAmong(skip, names);
  const isLockfile = (path: string) => lockfiles.has(path);
  const isGenerated = (path: string) => isMarked(path) ?? generated.has(path);
  const isSkipped = (path: string) => skipped.has(path);
  const isNeverRead = (path: string) => [isLockfile, isGenerated, isSkipped].some((test) => test(path));
  // Code that is moved out of sight is still a change to code.
  const named =
    (test: (path: string) => boolean): Test =>
    ({ path, previousPath = path }) =>
      test(path) && isNeverRead(previousPath);
  const comesIn = ({ status }: ChangedFile) => isGate === true && status !== "removed";
  const reasons: { why: string; applies: Test; isGap?: true; guesses?: Test }[] = [
    { why: "lockfile", applies: named(isLockfile) },
    {
      why: "generated or vendored",
      applies: named(isGenerated),
      guesses: ({ path, status }) => status !== "removed" && !isMarked(path) && !isSkipped(path),
    },
    { why: "skipped by the settings", applies: named(isSkipped) },
    { why: "submodule, whose code is elsewhere", applies: (file) => comesIn(file) && isSubmodule(file), isGap: true },
    { why: "submodule", applies: isSubmodule },
    {
      why: "a program or an archive, which cannot be read",
      applies: (file) => comesIn(file) && !file.patch && PACKED.has(endingOf(file.path)),
      isGap: true,
    },
    {
      why: "moved from where files are not read, so its diff hides most of it",
      applies: ({ path, previousPath = path }) =>
        isGate === true && !isAsset(path, true) && (isNeverRead(previousPath) || isAsset(previousPath, true)),
      isGap: true,
    },
    // It is text, whatever its name says.
    {
      why: "too large for a diff",
      applies: (file) => !!file.isTooLarge && (comesIn(file) || !isAsset(file.path)),
      isGap: true,
    },
    { why: "no diff, though its name is not a binary file's", applies: (file) => disguised.has(file), isGap: true },
    { why: "binary, or no change of text", applies: ({ patch, status }) => !patch && status !== "renamed" },
  ];
  let kept = files;
  const leftOut = reasons.flatMap(({ why, applies, isGap = false, guesses }): LeftOut[] => {
    const taken = kept.filter(applies);
    kept = kept.filter((file) => !applies(file));
    const paths = taken.map(({ path }) => path);
    return paths.length > 0 ? [{ why, paths, isGap, isGuess: guesses && taken.some(guesses) }] : [];
  });
  return { kept, leftOut };
}
