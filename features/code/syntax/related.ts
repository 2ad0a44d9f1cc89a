import type { Repository } from "../../../core/forge/repository.ts";
import { filesSpelling, inTurns, isTest, parseAt, testsLast } from "./candidates.ts";
import { definitionExcerpt, type Excerpt, useExcerpt } from "./excerpt.ts";
import { familyOf } from "./languages.ts";
import type { Parsed } from "./parse.ts";
import { isDistinct, reachOf, shadows } from "./reach.ts";
import type { Altered, Study } from "./study.ts";

/** Code that bears on the changed file at `path`, best first. */
export type Related = { path: string; name: string; excerpts: Excerpt[] } & (
  | { as: "called" }
  /** `isAll` where no other source file uses the name. */
  | { as: "altered"; how: Altered["how"]; isAll: boolean }
);

const MAX_NAMES = { altered: 25, called: 70 };
const MAX_FILES = { ofAltered: 60, ofCalled: 25, inAll: 400 };
const MAX_OVERLOADS = 3;
const MAX_LINES = { whole: 30, ofLong: 8, afterCall: 2 };

/** The same family's, and the nearest first. */
function nearest(path: string, paths: Iterable<string> = []): string[] {
  const folders = path.split("/");
  const shared = (other: string) => other.split("/").findIndex((part, index) => part !== folders[index]) >>> 0;
  return [...paths]
    .filter((other) => familyOf(other) === familyOf(path))
    .sort((one, other) => testsLast(one, other) || shared(other) - shared(one));
}

const definersOf = (name: string, files: Parsed[]) =>
  files.flatMap((file) => file.definitions.filter((each) => each.name === name).map((each) => ({ file, each })));

/** The users of what the change has altered, and the definitions of what it newly calls. */
export async function findRelated(repository: Repository, sha: string, studies: Study[]): Promise<Related[]> {
  const ofCode = studies.filter(({ file }) => !isTest(file.path));
  const altered = inTurns(ofCode.map(({ file: { path }, altered }) => altered.map((each) => ({ path, ...each }))));
  altered.splice(MAX_NAMES.altered);
  const called = studies
    .flatMap(({ after, called }) => {
      const reaches = called.length > 0 ? reachOf(after) : () => false;
      return called.map((name) => ({ path: after.path, name, reaches }));
    })
    .sort(
      (one, other) => testsLast(one.path, other.path) || Number(isDistinct(other.name)) - Number(isDistinct(one.name)),
    );
  const namesOf = (all: { name: string }[]) => [...new Set(all.map(({ name }) => name))];
  const [using, defining] = await Promise.all([
    filesSpelling(repository, sha, { names: namesOf(altered), how: "anywhere" }),
    filesSpelling(repository, sha, { names: namesOf(called).slice(0, MAX_NAMES.called), how: "asIfDefined" }),
  ]);

  const users = altered.map((each) => ({ ...each, paths: nearest(each.path, using.get(each.name)) }));
  const definers = called.map((each) => {
    const paths = nearest(each.path, defining.get(each.name)).filter((path) => isTest(each.path) || !isTest(path));
    const isRare = isDistinct(each.name) && paths.length <= MAX_FILES.ofCalled;
    return { ...each, isRare, paths: isRare ? paths : paths.filter(each.reaches).slice(0, MAX_FILES.ofCalled) };
  });
  const lists = [...users, ...definers].map(({ paths }) => paths.slice(0, MAX_FILES.ofAltered));
  const wanted = [...new Set(inTurns(lists))].slice(0, MAX_FILES.inAll);
  const parsed = new Map((await parseAt(repository, sha, wanted, namesOf(altered))).map((file) => [file.path, file]));
  const filesAt = (paths: string[]) => paths.flatMap((path) => parsed.get(path) ?? []);

  const ofAltered = users.map(({ path, name, how, paths }): Related => {
    const files = filesAt(paths);
    const isWhole = files.length === paths.length;
    const isOnlyOne = isWhole && isDistinct(name) && definersOf(name, files).every(({ file }) => file.path === path);
    const all = files.filter(({ uses }) => uses.some((use) => use.name === name));
    const theirs = all.filter((file) => (isOnlyOne && !shadows(file, name)) || reachOf(file)(path));
    const excerpts = inTurns(
      theirs.map((file) =>
        file.uses.filter((use) => use.name === name).map((use) => useExcerpt(file, use, MAX_LINES.afterCall)),
      ),
    ).sort((one, other) => testsLast(one.file.path, other.file.path));
    return { as: "altered", path, name, how, excerpts, isAll: isWhole && theirs.length === all.length };
  });
  const ofCalled = definers.map(({ path, name, reaches, isRare, paths }): Related => {
    const found = definersOf(name, filesAt(paths));
    const choices = [
      found.filter(({ file }) => file.path === path),
      found.filter(({ file }) => reaches(file.path)),
      isRare && found.length === 1 ? found : [],
    ];
    const meant = choices.find((each) => each.length > 0) ?? [];
    const isClear = meant.length <= MAX_OVERLOADS && meant.every(({ file }) => file === meant[0]?.file);
    const excerpts = (isClear ? meant : []).map(({ file, each }) =>
      definitionExcerpt(file, each, each.span[1] - each.span[0] < MAX_LINES.whole ? MAX_LINES.whole : MAX_LINES.ofLong),
    );
    return { as: "called", path, name, excerpts };
  });
  return [...ofAltered, ...ofCalled];
}
