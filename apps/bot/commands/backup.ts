import { createWriteStream, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { ownName } from "../../../core/config/tenants.ts";
import type { Json } from "../../../core/terminal/command.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { withFile } from "../../../core/terminal/files.ts";
import { report } from "../../../core/terminal/output.ts";
import { showProgress, withProgress } from "../../../core/terminal/progress.ts";
import { Refusal } from "../../../policies/refusal.ts";
import type { Tally } from "../backup/dump.ts";
import type { SetAside } from "../backup/set-aside.ts";
import { loadEnvironment, readSettings } from "../settings.ts";

type RestoreFlags = Json & { replace?: boolean; moved?: boolean; newSecret?: boolean };

export function register(program: Command): void {
  program
    .command("backup")
    .summary("save the database and the secret key to one file")
    .description("save the database and the secret key to one file, whether or not Heddle is running")
    .argument("[file]", "a new file, a folder to make one in, or - for standard output", ".")
    .option("--no-secret", "leave the secret key out, to keep it somewhere else")
    .option("--replace", "overwrite the file if it exists")
    .json()
    .examples("heddle backup", "heddle backup /var/backups/heddle/", "heddle backup - | gpg -c > heddle.backup.gpg")
    .action(backup);
  program
    .command("restore")
    .description("put a backup back, while Heddle is stopped")
    .argument("<file>", "a backup, or - for standard input")
    .option("--replace", "overwrite the data that is there")
    .option("--moved", "Heddle has not run since the backup: go on with the work that was under way")
    .option("--new-secret", "go on without the secret key that the data was made with")
    .json()
    .examples(
      "heddle restore heddle-20270104T030000Z.backup --replace",
      "DATABASE_URL=postgresql://heddle@db.internal/heddle heddle restore last.backup --moved",
    )
    .action(restore);
}

async function backup(given: string, flags: Json & { secret: boolean; replace?: boolean }): Promise<void> {
  const settings = readSettings(loadEnvironment());
  if (given === "-" && process.stdout.isTTY)
    throw new Refusal("invalid", "A backup is not for a terminal. Send it to a file or a pipe.");
  const file =
    given === "-" ? given : await withFile(given, () => choosePath(given, ownName(settings.tenant), flags.replace));
  const { backUp } = await import("../backup/backup.ts");
  const made = await showing("Backing up", (progress) =>
    withFile(file, () =>
      backUp(settings, file === "-" ? process.stdout : file, { withSecret: flags.secret, progress }),
    ),
  );
  const text = [
    `Backed up ${counted(made)}${file === "-" ? "" : ` to ${file} (${sizeOf(file)})`}.`,
    made.holdsSecret
      ? "It holds the secret key and everyone's words, unencrypted. Keep it as you would a password."
      : "It holds everyone's words, unencrypted, but not the secret key, which a restore needs.",
    "Settings in .env or the environment are not in it.",
    ...(made.leftOut.length > 0 ? [`Left out, as not Heddle's: ${made.leftOut.join(", ")}.`] : []),
  ].join("\n");
  if (file === "-") console.error(flags.json ? JSON.stringify(made) : text);
  else report(flags, { file, ...made }, text);
}

function choosePath(given: string, name: string, replace?: boolean): string {
  const found = given.endsWith("/") ? statSync(given) : statSync(given, { throwIfNoEntry: false });
  const stamp = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  const path = found?.isDirectory() ? join(given, `${name}-${stamp}.backup`) : given;
  if (!existsSync(path)) return path;
  if (!statSync(path).isFile()) throw new Refusal("invalid", `${path} is not a file. For a pipe, write - instead.`);
  if (!replace) throw new Refusal("conflict", `${path} exists. Choose another name, or add --replace to overwrite it.`);
  return path;
}

async function restore(file: string, flags: RestoreFlags): Promise<void> {
  const settings = readSettings(loadEnvironment());
  const { restore: run } = await import("../backup/restore.ts");
  const name = file === "-" ? "Standard input" : file;
  const done = await showing("Restoring", (progress) =>
    withFile(file, async () => run(settings, file === "-" ? await spool() : file, { ...flags, name, progress })),
  );
  const lines = [
    `Restored ${counted(done)}, as they were at ${done.takenAt.replace("T", " ").slice(0, 19)} UTC.`,
    done.oldSecretAt && `The secret key that was here is kept as ${done.oldSecretAt}.`,
    done.setAside && describe(done.setAside),
    "Now start Heddle. Never run two from one backup: both would answer.",
  ];
  report(flags, done, lines.filter(Boolean).join("\n"));
}

/** A backup is read twice, first to check it. */
async function spool(): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "heddle-restore-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  await pipeline(process.stdin, createWriteStream(join(folder, "backup")));
  return join(folder, "backup");
}

function describe({ sessions, replies, events, schedules }: SetAside): string | undefined {
  const parts = [
    sessions > 0 && count(sessions, "Session"),
    replies > 0 && count(replies, "unsent reply", "unsent replies"),
    events > 0 && count(events, "unanswered Event"),
    schedules > 0 && count(schedules, "overdue Schedule"),
  ].filter(Boolean);
  if (parts.length === 0) return undefined;
  return (
    `Set aside, so that nothing is said twice: ${parts.join(", ")}.\n` +
    "If Heddle has not run since the backup, restore again with --replace --moved to have that work done."
  );
}

/** Shows a terminal which table is under way. A signal ends the process by `exit`, so that drafts are removed. */
async function showing<Result>(doing: string, work: (progress: (table: string) => void) => Promise<Result>) {
  for (const signal of ["SIGINT", "SIGTERM"] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  return withProgress(`${doing}…`, () => work((table) => showProgress(`${doing} ${table}…`)));
}

const count = (n: number, one: string, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;

const counted = ({ rows, tables }: Tally) => `${count(rows, "row")} in ${count(tables, "table")}`;

function sizeOf(path: string): string {
  const kilobytes = statSync(path).size / 1000;
  return kilobytes < 1000 ? `${Math.ceil(kilobytes)} KB` : `${(kilobytes / 1000).toFixed(1)} MB`;
}
