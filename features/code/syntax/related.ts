import type { Repository } from "../../../core/forge/repository.ts";
import { filesSpelling, inTurns, isTest, parseAt, testsLast } from "./candidates.ts";
import { definitionExcerpt, type Excerpt, useExcerpt } from "./excerpt.ts";
import { familyOf } from "./languages.ts";
import type { Definition, Parsed } from "./parse.ts";
import { isAimedAt, isDistinct, reachOf, shadows } from "./reach.ts";
import type { Altered, Study } from "./study.ts";

/** Code that bears on the changed file at `path`, best first. */
export type Related = { path: string; name: string; excerpts: Excerpt[] } & (
  | { as: "called" }
  /** `isAll` where no other file in its language uses the name. */
  | { as: "altered"; how: Altered["how"]; isAll: boolean }
);

/** A name that the file `from` has newly come to call. */
type Call = { from: Parsed; name: string; reaches: (path: string) => boolean };

const MAX_NAMES = { altered: 25, called: 70 };
const MAX_FILES = { ofAltered: 60, ofCalled: 25, inAll: 400 };
const MAX_LINES = { whole: 30, ofLong: 8, afterCall: 2 };
const MAX_OVERLOADS = 3;
/** So few uses are shown even where they may be a namesake's. */
const FEW_USES = 4;

/** The same family's, and the nearest first. */
function nearest(path: string, paths: Iterable<string> = []): string[] {
  const folders = path.split("/");
  const shared = (other: string) =>
    other === path ? folders.length : other.split("/").findIndex((part, index) => part !== folders[index]);
  return [...paths]
    .filter((other) => familyOf(other) === familyOf(path))
    .sort((one, other) => testsLast(one, other) || shared(other) - shared(one));
}

const definersOf = (name: string, files: Parsed[]) =>
  files.flatMap((file) => file.definitions.filter((each) => each.name === name).map((each) => ({ file, each })));

const usesOf = (name: string, file: Parsed) => file.uses.filter((use) => use.name === name);

/** `isWhole` where `files` are all that spell the name. */
function usersOf(path: string, { name, how }: Altered, files: Parsed[], isWhole: boolean): Related {
  const definers = definersOf(name, files);
  const isOnlyOne = isWhole && definers.every(({ file }) => file.path === path);
  const count = files.flatMap((file) => usesOf(name, file)).length;
  // Whoever is handed an object can call its methods, and need not name its file.
  const isRare = count <= FEW_USES && definers.some(({ each }) => each.kind === "function");
  const callsMethod = (file: Parsed) =>
    usesOf(name, file).some(({ line }) => file.lines[line - 1]?.includes(`.${name}`));
  const meansIt = (file: Parsed) =>
    (isOnlyOne && (isDistinct(name) || (isRare && callsMethod(file)))) || reachOf(file)(path);
  const uses = inTurns(
    files
      .filter((file) => usesOf(name, file).length > 0)
      .filter((file) => file.path === path || (!shadows(file, name) && meansIt(file)))
      .map((file) => usesOf(name, file).map((use) => ({ file, use }))),
  );
  const excerpts = uses
    .filter(({ file, use }) => uses.length <= FEW_USES || file.path === path || isAimedAt(path, file, use))
    .sort((one, other) => testsLast(one.file.path, other.file.path))
    .map(({ file, use }) => useExcerpt(file, use, MAX_LINES.afterCall));
  const isAll = isWhole && excerpts.length === count;
  return { as: "altered", path, name, how, excerpts, isAll };
}

const isAccessor = ({ name, span }: Definition) => /^[gs]et[A-Z]/.test(name) && span[1] - span[0] <= 3;

/** `isRare` where `files` are all that could define it, and it is distinct. */
function calleeOf({ from, name, reaches }: Call, files: Parsed[], isRare: boolean): Related {
  const all = definersOf(name, files);
  const found = all.filter(({ file }) => usesOf(name, from).some((use) => isAimedAt(file.path, from, use)));
  const choices = [
    found.filter(({ file }) => file.path === from.path),
    found.filter(({ file }) => reaches(file.path)),
    isRare && all.length === 1 ? found : [],
  ];
  const meant = choices.find((each) => each.length > 0) ?? [];
  const isClear = meant.length <= MAX_OVERLOADS && meant.every(({ file }) => file === meant[0]?.file);
  const excerpts = (isClear ? meant : []).flatMap(({ file, each }) => {
    const isShort = each.span[1] - each.span[0] < MAX_LINES.whole;
    const isDull = isAccessor(each) && familyOf(file.path) !== "script";
    return isDull ? [] : definitionExcerpt(file, each, isShort ? MAX_LINES.whole : MAX_LINES.ofLong);
  });
  return { as: "called", path: from.path, name, excerpts };
}

const namesOf = (all: { name: string }[]) => [...new Set(all.map(({ name }) => name))];

/** The users of what the change has altered, and the definitions of what it newly calls. Its tests bring in neither. */
export async function findRelated(repository: Repository, sha: string, studies: Study[]): Promise<Related[]> {
  const ofCode = studies.filter(({ file }) => !isTest(file.path));
  const altered = inTurns(ofCode.map(({ file: { path }, altered }) => altered.map((each) => ({ path, ...each }))));
  altered.splice(MAX_NAMES.altered);
  const calls = inTurns(
    ofCode.map(({ after: from, called }) => {
      const reaches = reachOf(from);
      return called.map((name): Call => ({ from, name, reaches }));
    }),
  ).sort((one, other) => Number(isDistinct(other.name)) - Number(isDistinct(one.name)));
  const [using, defining] = await Promise.all([
    filesSpelling(repository, sha, { names: namesOf(altered), how: "anywhere" }),
    filesSpelling(repository, sha, { names: namesOf(calls).slice(0, MAX_NAMES.called), how: "asIfDefined" }),
  ]);

  const users = altered.map((each) => ({ ...each, paths: nearest(each.path, using.files.get(each.name)) }));
  const definers = calls.map((call) => {
    const paths = nearest(call.from.path, defining.files.get(call.name)).filter((path) => !isTest(path));
    const isRare = defining.isWhole && isDistinct(call.name) && paths.length <= MAX_FILES.ofCalled;
    return { call, isRare, paths: isRare ? paths : paths.filter(call.reaches).slice(0, MAX_FILES.ofCalled) };
  });
  const lists = [...users, ...definers].map(({ paths }) => paths.slice(0, MAX_FILES.ofAltered));
  const wanted = [...new Set(inTurns(lists))].slice(0, MAX_FILES.inAll);
  const parsed = new Map((await parseAt(repository, sha, wanted, namesOf(altered))).map((file) => [file.path, file]));
  const filesAt = (paths: string[]) => paths.flatMap((path) => parsed.get(path) ?? []);
  const hasAll = (paths: string[]) => paths.every((path) => parsed.has(path));
  return [
    ...users.map(({ path, paths, ...each }) => usersOf(path, each, filesAt(paths), using.isWhole && hasAll(paths))),
    ...definers.map(({ call, paths, isRare }) => calleeOf(call, filesAt(paths), isRare && hasAll(paths))),
  ];
}
