import { entryOf } from "./channels/index.ts";
import { FAULTS } from "./faults.ts";
import type { Outcome } from "./run.ts";

const WRONGS = {
  lost: "Lost",
  apologised: "An apology instead",
  doubled: "Doubled",
  retracted: "Doubled, then retracted",
  halfWritten: "Half-written",
  empty: "Empty drafts",
  stray: "Stray messages",
};

const row = (cells: unknown[]) => `| ${cells.map((cell) => cell.toLocaleString("en")).join(" | ")} |`;

const table = (head: string[], rows: unknown[][]) =>
  [row(head), `|${"---|".repeat(head.length)}`, ...rows.map(row)].join("\n");

/** As Markdown, for docs/failure.md. */
export function report({ verdict, struck, served, replyMs, durationMs }: Outcome): string {
  const seconds = (share: number) => ((replyMs[Math.ceil(share * replyMs.length) - 1] ?? 0) / 1000).toFixed(1);
  const kinds = [...new Set(FAULTS.map(({ kind }) => kind))].map((name) => {
    const faults = struck.filter(({ kind }) => kind === name);
    return [name, faults.length, new Set(faults).size];
  });
  return [
    table(
      ["Where", "Asked", ...Object.values(WRONGS)],
      Object.entries(verdict).map(([name, tally]) => [
        entryOf(name)?.title ?? "Issues opened by a tool",
        tally.asked,
        ...Object.keys(WRONGS).map((wrong) => tally[wrong].length),
      ]),
    ),
    table(
      ["Fault", "Struck", "At how many boundaries"],
      [...kinds.filter(([, count]) => count), ["All", struck.length, new Set(struck).size]],
    ),
    table(
      ["Process", "Webhooks taken", "Model calls", "Answers sent"],
      served.map(({ name, webhooks, modelCalls, answers }) => [name, webhooks, modelCalls, answers]),
    ),
    `The run took ${Math.round(durationMs / 1000)} s. Half of the answers came within ${seconds(0.5)} s, ` +
      `99% within ${seconds(0.99)} s, and the last after ${seconds(1)} s.`,
  ].join("\n\n");
}
