import type { Sources } from "../change.ts";

type Sign = [file: RegExp, holds: RegExp, command: string];

const ANY = /^/;
const SCRIPT = /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/;
const PYTHON = /\.pyi?$/;

const script = (name: string): Sign => [
  /^package\.json$/,
  new RegExp(`"${name}"\\s*:\\s*"(?![\\^~\\d])`),
  `npm run -s ${name}`,
];
const section = (name: string, command: string): Sign => [
  /^pyproject\.toml$/,
  new RegExp(`^\\[+tool\\.${name}\\b`, "m"),
  command,
];

/** Each is a type checker or a linter: the changed files that call for it, and its signs, of which the first decides. */
const IMPLIED: [changed: RegExp, signs: Sign[]][] = [
  [
    SCRIPT,
    [
      ...["typecheck", "type-check", "check-types", "check:types"].map(script),
      [/^tsconfig\.json$/, ANY, "tsc --noEmit"],
    ],
  ],
  [
    SCRIPT,
    [
      script("lint"),
      [/^(?:eslint\.config\.|\.eslintrc)/, ANY, "eslint ."],
      [/^biome\.jsonc?$/, ANY, "biome lint --reporter=github --max-diagnostics=none"],
    ],
  ],
  [
    PYTHON,
    [
      [/^\.?mypy\.ini$/, ANY, "mypy ."],
      section("mypy", "mypy ."),
      [/^pyrightconfig\.json$/, ANY, "pyright"],
      section("pyright", "pyright"),
    ],
  ],
  [
    PYTHON,
    [
      [/^\.?ruff\.toml$/, ANY, "ruff check --output-format=concise"],
      section("ruff", "ruff check --output-format=concise"),
      [/^(?:\.flake8|setup\.cfg|tox\.ini)$/, /^\[flake8\]/m, "flake8 --extend-exclude=.venv"],
    ],
  ],
  [/\.go$/, [[/^go\.mod$/, ANY, "go vet ./..."]]],
  [/\.rs$/, [[/^Cargo\.toml$/, ANY, "cargo check --offline --quiet --all-targets --message-format=short"]]],
  [/\.rb$/, [[/^\.rubocop\.yml$/, ANY, "bundle exec rubocop --format emacs"]]],
];

/** By the files at the top of the base, so that no change chooses its own checks. */
export async function impliedChecks(changed: string[], base: { paths: string[]; sources: Sources }): Promise<string[]> {
  const top = base.paths.filter((path) => !path.includes("/"));
  async function firstOf(signs: Sign[]): Promise<string[]> {
    for (const [file, holds, command] of signs) {
      for (const path of top.filter((each) => file.test(each)))
        if (holds === ANY || holds.test((await base.sources(path)).join("\n"))) return [command];
    }
    return [];
  }
  const calledFor = IMPLIED.filter(([files]) => changed.some((path) => files.test(path)));
  return (await Promise.all(calledFor.map(([, signs]) => firstOf(signs)))).flat();
}
