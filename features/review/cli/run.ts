import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import { type Environment, SettingError } from "../../../core/config/settings.ts";
import { OutsideError } from "../../../core/errors/outside-error.ts";
import { createLog } from "../../../core/logs/log.ts";
import { createModels, hasModels } from "../../../core/models/index.ts";
import { packagePath } from "../../../core/package-path.ts";
import { createRedact } from "../../../core/secrets/redact.ts";
import { counted } from "../../../core/text.ts";
import { DocumentError } from "../../../policies/document.ts";
import { parseRepoFile, REPO_FILE, type RepoFile } from "../../../policies/repo-file.ts";
import { isAtLeast, type ReviewSettings, reviewSettings, type Severity } from "../../../policies/reviews.ts";
import { parseRole } from "../../../policies/role.ts";
import type { Terminal } from "../../../workers/feature/terminal.ts";
import { LocalExecutor } from "../local.ts";
import { blocks } from "../rank.ts";
import { review } from "../review.ts";
import { withInertLinks } from "./links.ts";
import { FORMATS, type Printed, printable } from "./print.ts";
import { sandboxOf } from "./sandbox.ts";
import { openSource, type Source } from "./source.ts";

export type ReviewOptions = {
  base?: string;
  staged?: boolean;
  format: keyof typeof FORMATS;
  failOn: Severity | "never";
  minSeverity?: Severity;
  maxFindings?: number;
  maxParts?: number;
  model?: string;
  run?: boolean;
  install?: boolean;
};

const tell = (text: string) => console.error(printable(text));

function tellStage(stage: string, tasks: number): void {
  if (stage === "running") tell("Running the repository's checks, in a sandbox…");
  else tell(stage === "reading" ? `Reading${tasks > 1 ? `, in ${tasks} parts` : ""}…` : "Checking the findings…");
}

export async function runReview(terminal: Terminal, target: string | undefined, options: ReviewOptions): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "heddle-review-"));
  const result = await attempt(terminal, target, options, folder)
    .catch((error: unknown) => {
      const isForeseen = error instanceof SettingError || error instanceof OutsideError;
      return { error: isForeseen ? error.message : String((error as Error).stack) };
    })
    .finally(() => rm(folder, { recursive: true, force: true }));

  if ("error" in result) tell(result.error);
  const output = FORMATS[options.format](result);
  if (output) console.log(output);
  process.exitCode = exitCodeOf(result, options.failOn);
}

function exitCodeOf(result: Printed, failOn: ReviewOptions["failOn"]): number {
  if ("error" in result) return 2;
  if (failOn !== "never" && result.findings.some((each) => blocks(each, failOn))) return 1;
  return result.coverage === "partial" ? 2 : 0;
}

async function attempt(
  terminal: Terminal,
  target: string | undefined,
  options: ReviewOptions,
  folder: string,
): Promise<Printed> {
  const given = environment();
  const env = {
    ...given,
    ...(await terminal.storedModel(given)),
    ...(options.model && { HEDDLE_STRONG_MODEL: options.model }),
  };
  if (!hasModels(env)) {
    throw new SettingError(
      "No model is set. Choose one in the console, or set OPENAI_API_KEY or OPENAI_BASE_URL, and give --model or " +
        "HEDDLE_STRONG_MODEL. A review reads no .env, so export them.",
    );
  }
  const redact = createRedact(env);
  const log = createLog("silent", redact);
  const models = createModels(env, log, await terminal.pluginProviders(env));
  const source = await openSource(terminal, { ...options, target }, env, { log, folder });
  const { change, repository } = source;
  tell(`Reviewing ${source.name}: ${counted(change.files.length + change.unlisted, "file")}.`);
  if (source.hint) tell(source.hint);

  const roles = await Promise.all(
    ["reviewer", "verifier"].map(async (name) =>
      parseRole(await readFile(packagePath("features/review/roles", `${name}.md`), "utf8")),
    ),
  );
  const { reviews, setup } = await repoFileAt(source);
  await models.learn("strong");
  const sandbox = await sandboxOf(terminal, source, { ...options, setup }, tell);
  const executor = new LocalExecutor(repository, { models, log, redact, sandbox }, roles, tellStage);
  const result = await review(executor, async () => ({
    change,
    past: { known: [], covered: [] },
    settings: settingsOf(reviews, options),
    role: "reviewer",
    contextTokens: models.limits("strong").contextTokens,
  })).finally(() => sandbox?.close());
  if (!("reason" in result))
    return { ...withInertLinks(result, source, executor.read, await terminal.forgeUrl(env)), usage: executor.usage };
  return { error: redact(`The review failed: ${result.reason}. ${result.evidence ?? ""}`.trim()) };
}

/** The folder may be a stranger's, so its `.env` is not read, and no plugin is looked for in it. */
function environment(): Environment {
  const plugins = process.env.HEDDLE_PLUGINS?.split(",").flatMap((each) => each.trim() || []) ?? [];
  for (const each of plugins) {
    if (!isAbsolute(each)) tell(`The plugin ${each} is left out: a review loads one only by its absolute path.`);
  }
  return { ...process.env, HEDDLE_PLUGINS: plugins.filter(isAbsolute).join() };
}

async function repoFileAt({ repository, change }: Source): Promise<RepoFile> {
  const text = await repository.read(change.base, REPO_FILE);
  try {
    return parseRepoFile(text ?? "");
  } catch (error) {
    throw error instanceof DocumentError
      ? new SettingError(`${REPO_FILE} of the base cannot be used:\n${error.message}`)
      : error;
  }
}

function settingsOf(own: RepoFile["reviews"], options: ReviewOptions): ReviewSettings {
  const { minSeverity, maxFindings, maxParts, failOn } = options;
  const settings = reviewSettings(maxParts ? { max_parts: maxParts } : {}, {
    ...own,
    ...(minSeverity && { min_severity: minSeverity }),
    ...(maxFindings && { max_findings: maxFindings }),
  });
  if (failOn === "never") return settings;
  // A finding that would fail the command must not be dropped as too mild.
  const isHidden = !minSeverity && !isAtLeast(failOn, settings.min_severity);
  return { ...settings, isGate: true, failsAt: failOn, ...(isHidden && { min_severity: failOn }) };
}
