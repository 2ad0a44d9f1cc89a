import type { Repository } from "../../core/forge/repository.ts";
import { repoFileOf } from "../../core/policy/repo-files.ts";
import { REPO_FILE } from "../../policies/repo-file.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { openPlace } from "../../workers/tools/context.ts";
import type { Job } from "../runners/index.ts";
import { asReason, call } from "./call.ts";
import { Halt, type Run } from "./runs.ts";

/** The first file that is there, and holds what is looked for, decides. */
const IMPLIED: [file: string, holds: RegExp, command: string][] = [
  ["package.json", /"test"\s*:\s*"(?!echo \\"Error: no test)/, "npm test"],
  ["go.mod", /^/, "go test ./..."],
  ["Cargo.toml", /^/, "cargo test"],
  ["uv.lock", /name = "pytest"/, "uv run --no-sync pytest"],
  ["poetry.lock", /name = "pytest"/, ".venv/bin/python -m pytest"],
  ["requirements.txt", /^pytest\b/m, ".venv/bin/python -m pytest"],
  ["Makefile", /^test\s*:/m, "make test"],
];

/** From the default branch, so that no change chooses its own check. */
export async function checksOf(context: SessionContext): Promise<string> {
  const { forge, place } = await openPlace(context);
  const command = (await repoFileOf(context.services, place)).checks ?? (await implied(forge.repository(place)));
  if (command) return command;
  throw new Halt(
    "I do not know how to test this repository",
    `Name the command in \`${REPO_FILE}\` on the default branch, such as \`checks: make test\`, and ask again.`,
  );
}

async function implied(repository: Repository): Promise<string | undefined> {
  const sha = await repository.resolve();
  for (const [file, holds, command] of IMPLIED) {
    const text = await repository.read(sha, file);
    if (text !== undefined && holds.test(text)) return command;
  }
}

/**
 * Runs the checks in the Run's own Workspace, which no model has touched. Returns nothing until they have ended.
 * Checks may be repeated, so ones that were cut off are run once more.
 */
export async function runChecks(context: SessionContext, run: Run, id: string, role: string): Promise<Job | undefined> {
  for (const go of ["first", "second"]) {
    const called = await call(context, { id: `${id}:${go}`, role, name: "run_command", args: { command: run.checks } });
    if (!called) return;
    const job = await context.services.store.db.job.findUnique({ where: { id: called.awaited ?? "" } });
    if (!job) throw new Halt(`the checks could not be run: ${asReason(called)}`);
    if (job.exitCode !== null || go === "second") return job as Job;
  }
}
