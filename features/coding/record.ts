import type { Db } from "../../core/database/client.ts";
import { clip, codeBlock, codeSpan, paragraphs } from "../../core/text.ts";
import type { Job, Workspace } from "../runners/index.ts";

const MAX_LISTED = 10;
const MAX_COMMAND_LENGTH = 1500;

type Done = Pick<Job, "action" | "tree" | "exitCode">;

/** The Runner's own record, which a model cannot embellish. */
export async function commandsRun(db: Db, { id, tree, patch, pushed }: Workspace): Promise<string> {
  // A Run is handed each change ready made. In any other Workspace, a Job made it.
  const isRun = (await db.run.count({ where: { id } })) > 0;
  const jobs = await db.job.findMany({
    where: { workspaceId: id, tree: isRun ? (tree ?? "") : { not: null } },
    orderBy: { seq: "asc" },
    select: { action: true, tree: true, exitCode: true },
  });
  return showCommands(jobs as Done[], tree, isRun || (patch.length === 0 && !pushed));
}

/** Programs that tell of the files, and test nothing. */
const LOOKS = `cd pwd ls tree find cat head tail nl less sed awk grep egrep rg wc sort uniq cut tr jq stat file du
  echo printf which type printenv sleep true git`.split(/\s+/);

const unquoted = (command: string) => command.replace(/'[^']*'|"(?:[^"\\]|\\.)*"|\d?>&\d/g, "");

function onlyLooks(command: string): boolean {
  const steps = unquoted(command)
    .replace(/\b(?:xargs|env|command)(?: +-\S+)*|-exec\b/g, ";")
    .split(/[;&|\n(){}`]|\$\(/);
  return steps
    .map((step) => step.trim().split(/\s+/))
    .every(([program = "", ...args]) => !program || LOOKS.includes(program) || args.join() === "--version");
}

/** Lists the checks that both began and ended on `tree`. `beganSo` says that the first Job changed nothing. */
export function showCommands(jobs: Done[], tree: string | null, beganSo: boolean): string {
  const lastEdit = jobs.findLastIndex(
    (job, index) =>
      job.action.do !== "run" || job.tree !== tree || (index > 0 ? jobs[index - 1]?.tree !== tree : !beganSo),
  );
  const checks = jobs
    .slice(lastEdit + 1)
    .flatMap(({ action, exitCode }) =>
      action.do === "run" && !onlyLooks(action.command) ? { text: action.command.trim(), exitCode } : [],
    );
  // One that passed only when it was run again shows both times.
  const rows = [
    ...new Set(
      checks.map(({ text, exitCode }) => {
        const ofWhat = /[;\r\n]|\|\|/.test(unquoted(text)) ? ", of its last command" : "";
        const ending = exitCode === null ? "stopped before its end" : `exit code ${exitCode}${ofWhat}`;
        const command = clip(text, MAX_COMMAND_LENGTH);
        return /[\r\n]/.test(command)
          ? `- A script (${ending}):\n${codeBlock(command, "sh").replace(/^/gm, "  ")}`
          : `- ${codeSpan(command)}: ${ending}`;
      }),
    ),
  ];
  if (rows.length === 0) return "No check has been run since the last edit.";
  return paragraphs(
    "Run in the sandbox since the last edit:",
    rows.slice(-MAX_LISTED).join("\n"),
    rows.length > MAX_LISTED && `These are the last ${MAX_LISTED} of ${rows.length}.`,
  );
}
