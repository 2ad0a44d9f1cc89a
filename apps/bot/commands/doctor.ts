import { Argument } from "commander";
import wrap from "wrap-ansi";
import type { Check } from "../../../core/health/check.ts";
import type { Json } from "../../../core/terminal/command.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { harmless, report } from "../../../core/terminal/output.ts";
import { showProgress } from "../../../core/terminal/progress.ts";
import { SECTIONS, TITLES } from "../doctor/sections.ts";
import { loadEnvironment } from "../settings.ts";

const MARKS = { ok: "ok", warn: "WARN", fail: "FAIL", off: "-" };
const COLOURS = { ok: 32, warn: 33, fail: 31, off: 2 };
const MARGIN = " ".repeat(8);

export function register(program: Command): void {
  program
    .command("doctor")
    .description("check the installation, and say how to mend it")
    .addArgument(new Argument("[sections...]", "check only these").choices(SECTIONS))
    .option("--full-window", "send each model a prompt as long as its whole context window, at what that costs")
    .option("--strict", "exit with 1 for a warning too")
    .json()
    .addHelpText(
      "after",
      "\nIt changes nothing, posts nothing, and exits with 1 if a check fails.\nEach model is asked three questions, one of 12,000 tokens.",
    )
    .examples("heddle doctor", "heddle doctor github slack", "heddle doctor model --full-window")
    .action(doctor);
}

async function doctor(named: string[], flags: Json & { fullWindow?: boolean; strict?: boolean }): Promise<void> {
  const sections = SECTIONS.filter((section) => named.length === 0 || named.includes(section));
  showProgress("Checking…");
  const { examine } = await import("../doctor/examine.ts");
  const all: (Check & { section: string })[] = [];
  for await (const { section, checks } of examine(sections, loadEnvironment, flags.fullWindow)) {
    all.push(...checks.map((check) => ({ section, ...check })));
    showProgress("");
    if (!flags.json) console.log([TITLES[section], ...checks.map(show), ""].join("\n"));
    const next = sections[sections.indexOf(section) + 1];
    if (next) showProgress(`Checking ${TITLES[next]}…`);
  }
  showProgress("");
  const [failures = 0, warnings = 0] = ["fail", "warn"].map(
    (kind) => all.filter(({ status }) => status === kind).length,
  );
  const isOk = failures === 0 && !(flags.strict && warnings > 0);
  report(flags, { ok: isOk, checks: all }, summary(failures, warnings));
  process.exitCode = isOk ? 0 : 1;
}

function show({ status, detail, fix }: Check): string {
  const { isTTY, columns } = process.stdout;
  const text = harmless(
    [detail, fix && (status === "off" ? `Next: ${fix}` : `Fix: ${fix}`)].filter(Boolean).join("\n"),
  );
  const lines = isTTY && columns > 40 ? wrap(text, columns - MARGIN.length) : text;
  const mark = MARKS[status].padEnd(4);
  const shown = isTTY && process.stdout.hasColors() ? `\u001b[${COLOURS[status]}m${mark}\u001b[0m` : mark;
  return `  ${shown}  ${lines.replaceAll("\n", `\n${MARGIN}`)}`;
}

function summary(failures: number, warnings: number): string {
  const count = (n: number, word: string) => `${n || "no"} ${word}${n === 1 ? "" : "s"}`;
  return failures + warnings === 0
    ? "No faults found."
    : `Found ${count(failures, "failure")} and ${count(warnings, "warning")}.`;
}
