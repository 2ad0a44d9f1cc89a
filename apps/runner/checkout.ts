import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { hasCommit } from "../../core/forge/git-cache.ts";
import { type Checkpoint, CONFLICT_MARK, type Order, type Sync } from "../../features/runners/protocol.ts";
import { DiskUse } from "./limits/disk.ts";
import { LimitError } from "./limits/limits.ts";
import type { Mount, Sandbox } from "./sandbox.ts";
import { createShell, describeError, JobError, type Shell, TooLargeError } from "./shell.ts";

// Outside the sandbox, git only fetches into the cache. Whatever touches a checkout runs inside, on a git folder that
// no command sees, so a command may do as it likes with the `.git` that it is given. Only a patch comes out.

type Source = Order["workspace"];

/** What a setup step leaves behind, in a repository that does not ignore it. */
const IGNORED = "node_modules/ .venv/ __pycache__/ .pytest_cache/ .heddle-draft";

const PRELUDE = `
export GIT_DIR="$LEDGER" GIT_WORK_TREE="$WORKSPACE" GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 HOME=/dev/null
init() (
  unset GIT_DIR GIT_WORK_TREE
  git init -q --template= -b heddle "\${@:2}"
  mkdir -p "$1/info"
  printf '%s\\n' ${IGNORED} > "$1/info/exclude"
  git --git-dir="$1" config user.name Heddle
  git --git-dir="$1" config user.email heddle@localhost
  if [ -n "$OBJECTS" ]; then echo "$OBJECTS" > "$1/objects/info/alternates"; fi
)
tree_of() { if [ -n "$1" ]; then echo "$1"; else git mktree </dev/null; fi; }
# \`git add\` does not see a submodule's commit, nor a file that is tracked though ignored. A sync may bring either.
keep() {
  { git ls-files -zsci --exclude-standard; git ls-files -zs | { grep -z '^160000 ' || true; }; } > "$LEDGER/kept"
}
stage() {
  rm -f "$LEDGER/index.lock"
  git read-tree --reset "$(tree_of "$1")"
  git update-index -z --index-info < "$LEDGER/kept"
  git add -A
}
show_base() (
  unset GIT_DIR GIT_WORK_TREE
  rm -rf .git
  init .git .
  if [ -n "$1" ]; then git update-ref HEAD "$1"; git reset -q; fi
)
`;

const RESTORE = `
find "$LEDGER" -mindepth 1 -delete
init "$LEDGER" --bare "$LEDGER"
git read-tree "$(tree_of "$1")"
if [ "$2" -gt 0 ]; then git apply --cached --whitespace=nowarn; fi
git checkout-index -afu
git clean -ffdq
keep
show_base "$1"`;

/** From the base each time, so that a file that has since been ignored drops out. No attribute makes text binary. */
const SAVE = `
stage "$1"
tree=$(git write-tree)
echo "$tree"
echo '* !diff' > "$LEDGER/info/attributes"
git diff-tree -r -p --binary --no-renames "$(tree_of "$1")" "$tree"`;

/** A save that was too large has copied its files where no command can delete them. */
const UNDO_SAVE = `
find "$LEDGER/objects" -type f ! -name alternates -delete
rm -f "$LEDGER/index" "$LEDGER/index.lock"
git read-tree "$(tree_of "$1")"`;

/** Stands for the conflicts that take no marks, and has those itself, so that it holds a push back until it is deleted. */
const NOTE = ".sync-conflicts";
const NOTE_WORDS =
  "Each of these is binary, or was deleted or moved on one side. Make it as it should be, then delete this file.";

/** Takes the base before and after, the branch's head before and after, a commit to merge, and those to copy. */
const SYNC = `
base=$1 after=$2 from=$3 onto=$4 merge=$5
shift 5
stage "$base"
# Merges a commit into the files, from the given common ancestors, and commits that with its conflicts marked.
bring() {
  local ours=$(git rev-parse HEAD) theirs=$3
  env "GITHEAD_$ours=sync:$1" "GITHEAD_$theirs=sync:$2" git merge-recursive "\${@:4}" -- "$ours" "$theirs" > "$LEDGER/said" ||
    grep '^CONFLICT' "$LEDGER/said" || refuse "git could not merge: $(cat "$LEDGER/said")"
  unmarked=$(git diff -z --name-only --diff-filter=U |
    while IFS= read -rd '' path; do grep -qsE '${CONFLICT_MARK}' "./$path" || printf '%s\\n' "$path"; done)
  if [ -n "$unmarked" ]; then
    printf '%s\\n' '<<<<<<< sync:unmarked' '${NOTE_WORDS}' "$unmarked" '>>>>>>> sync:unmarked' >> ${NOTE}
    git add -f ${NOTE}
  fi
  git add -u
  git update-ref HEAD "$(git commit-tree -m work "$(git write-tree)")"
}
work=$(git commit-tree -m work "$(git write-tree)")
git reset -q --hard "$onto"
bring upstream yours "$work" "$from"
if [ -n "$merge" ]; then
  merged=$([ "$from" = "$base" ] || echo "$base")
  ancestors=$(git merge-base --all "$merge" "$onto" $merged) || refuse "The two have no history in common."
  bring yours incoming "$merge" $ancestors
fi
# Commits that follow one another come as one change, so that no conflict is marked inside another.
while [ $# -gt 0 ]; do
  first=$1
  while [ $# -gt 1 ] && [ "$(git rev-parse "$2^")" = "$1" ]; do shift; done
  bring yours incoming "$1" "$(git rev-parse "$first^")"
  shift
done
keep
show_base "$after"`;

/** One Workspace's files on this Runner. */
export class Checkout {
  readonly mounts: Mount[];
  readonly shell: Shell;
  readonly disk: DiskUse;
  /** Runs beside the checkpoints' own git folder. */
  readonly #git: Shell;
  readonly #folders: string[];
  readonly cache: string;
  #base = "";
  #epoch?: number;
  #mayHaveConflicts = false;

  /** With `exposed`, the files are those of a person's own folder, which is neither restored nor checkpointed. */
  constructor(
    sandbox: Sandbox,
    readonly folder: string,
    cache: string | undefined,
    private readonly exposed?: Mount[],
  ) {
    const own = (name: string, to: string) => ({ name, from: join(folder, name.toLowerCase()), to, writable: true });
    const [tree, home, temporary, ledger] = [
      own("WORKSPACE", "/workspace"),
      own("HOME", "/user"),
      own("TMPDIR", "/tmp"),
      own("LEDGER", "/ledger"),
    ] as const;
    const objects = cache ? [{ name: "OBJECTS", from: join(cache, "objects"), to: "/objects" }] : [];
    this.mounts = [...(exposed ?? [tree]), home, temporary, ...objects];
    this.shell = createShell(sandbox, this.mounts);
    this.disk = new DiskUse(sandbox, this.mounts, exposed !== undefined);
    const beside = createShell(sandbox, [tree, ledger, temporary, ...objects]);
    this.#git = (text, ...rest) => beside(PRELUDE + text, ...rest);
    this.#folders = [tree, home, temporary, ledger].map(({ from }) => from);
    this.cache = cache ?? "";
  }

  /** Makes the files those of the checkpoint, unless they are ahead of it already. What git ignores is kept. */
  async ensure(source: Source): Promise<void> {
    if (this.#epoch === source.epoch) return;
    this.#epoch = undefined;
    for (const folder of this.#folders) await mkdir(folder, { recursive: true, mode: 0o700 });
    this.#base = source.repository?.base ?? "";
    await this.#fetch(source, this.#base);
    const patch = Buffer.from(source.patch, "base64");
    if (!this.exposed) await this.#git(RESTORE, [this.#base, String(patch.length)], patch);
    this.#epoch = source.epoch;
    this.#mayHaveConflicts = patch.includes(" sync:");
  }

  async save(): Promise<Checkpoint | undefined> {
    if (this.exposed) return;
    try {
      const output = await this.#git(SAVE, [this.#base]);
      const end = output.indexOf("\n");
      return {
        tree: output.toString("utf8", 0, end),
        patch: output.toString("base64", end + 1),
        base: this.#base || undefined,
      };
    } catch (error) {
      if (error instanceof TooLargeError || error instanceof LimitError)
        await this.#git(UNDO_SAVE, [this.#base]).catch(() => {});
      const advice = "Delete large files, or list them in .gitignore.";
      return { unsaved: error instanceof TooLargeError ? `${error.message} ${advice}` : describeError(error as Error) };
    }
  }

  /** Gives what git says of each conflict. */
  async sync(source: Source, { onto, tip, merge, picks = [] }: Sync): Promise<string> {
    for (const sha of [onto, tip, merge, ...picks]) if (sha) await this.#fetch(source, sha);
    const epoch = this.#epoch;
    // If it fails half-way, the next Job starts from the checkpoint.
    this.#epoch = undefined;
    const after = merge ?? (tip ? this.#base : onto);
    const said = await this.#git(SYNC, [this.#base, after, tip ?? this.#base, onto, merge ?? "", ...picks]);
    [this.#epoch, this.#base, this.#mayHaveConflicts] = [epoch, after, true];
    return said.toString().trim();
  }

  /** The files that still have a sync's marks in them. */
  async conflicts(): Promise<string[]> {
    if (!this.#mayHaveConflicts) return [];
    const found = await this.#git('git grep -zlE -e "$1" || true', [CONFLICT_MARK]);
    const paths = found.toString().split("\0").filter(Boolean);
    this.#mayHaveConflicts = paths.length > 0;
    return paths;
  }

  /** The files at the top of the commit that it starts from, with their hashes. */
  async topFiles(): Promise<Map<string, string>> {
    const listed = this.#base ? await this.#git('git ls-tree "$1"', [this.#base]) : "";
    return new Map(Array.from(listed.toString().matchAll(/ (\w+)\t(.+)/g), ([, hash = "", name = ""]) => [name, hash]));
  }

  async #fetch({ repository }: Source, sha: string): Promise<void> {
    if (!repository || (await hasCommit(this.cache, repository, sha))) return;
    throw new JobError(`The repository no longer has the commit ${sha.slice(0, 7)}.`);
  }
}
