import type { ChangedFile } from "../../core/forge/repository.ts";
import { matchesPath } from "../../policies/patterns.ts";

/** Files that were not reviewed. A gap is what should have been, so a review that has one is not whole. */
export type LeftOut = { why: string; paths: string[]; isGap: boolean };

const LOCKFILES = `*.lock *.lockb *.lockfile *.lock.json .terraform.lock.hcl package-lock.json npm-shrinkwrap.json
  pnpm-lock.yaml go.sum go.work.sum Package.resolved`.split(/\s+/);

const GENERATED = `*.min.js *.min.css *.js.map *.css.map *.snap *.pb.go *.pb.cc *.pb.h *_pb2.py *_pb2_grpc.py *.g.dart
  *.generated.* zz_generated.* **/__generated__/ **/node_modules/ vendor/`.split(/\s+/);

/** The last line of `.gitattributes` that speaks of a path decides. */
function generatedBy(attributes: string[]): (path: string) => boolean {
  const rules = attributes.flatMap((line) => {
    const [, pattern, unset, value] =
      /^\s*([^#\s]\S{0,499})\s(?:.*\s)?([-!]?)linguist-generated(=false)?/.exec(line) ?? [];
    return pattern ? [{ pattern, isSet: !unset && !value }] : [];
  });
  return (path) =>
    rules.findLast(({ pattern }) => matchesPath([pattern], [path]))?.isSet ?? matchesPath(GENERATED, [path]);
}

/** A file's own words, such as "generated, do not edit", count for nothing: its author could hide anything so. */
export function setAside(files: ChangedFile[], attributes: string[], skip: string[] = []) {
  const isGenerated = generatedBy(attributes);
  const reasons: [why: string, applies: (file: ChangedFile) => boolean, isGap?: boolean][] = [
    ["lockfile", ({ path }) => matchesPath(LOCKFILES, [path])],
    ["generated or vendored", ({ path }) => isGenerated(path)],
    ["skipped by the settings", ({ path }) => matchesPath(skip, [path])],
    ["submodule", ({ patch = "" }) => /^@@.*(?:\n[-+]Subproject commit [\da-f]+){1,2}\n?$/.test(patch)],
    ["too large for a diff", ({ isTooLarge }) => isTooLarge === true, true],
    ["binary, or no change of text", ({ patch, status }) => !patch && status !== "renamed"],
  ];
  let kept = files;
  const leftOut = reasons.map(([why, applies, isGap = false]): LeftOut => {
    const taken = new Set(kept.filter(applies));
    kept = kept.filter((file) => !taken.has(file));
    return { why, isGap, paths: Array.from(taken, ({ path }) => path) };
  });
  return { kept, leftOut };
}
