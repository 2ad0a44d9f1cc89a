import type { Choice } from "../../../core/approvals/approvals.ts";
import type { Json } from "../../../core/terminal/command.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { indented, print, report } from "../../../core/terminal/output.ts";
import { paragraphs } from "../../../core/text.ts";
import { showTime } from "../../../core/time.ts";
import { Refusal } from "../../../policies/refusal.ts";
import type { ResultOf } from "../../../workers/feature/operation.ts";
import { approvals as operations } from "../operations/approvals.ts";
import type { Table } from "../operations/index.ts";
import { runOnStore } from "./database.ts";

const CHOICES: Record<Choice, [description: string, done: string]> = {
  approve: ["allow the action, once", "Approved."],
  always: [
    "allow it, and let the policy allow the like there from now on",
    "Approved. `heddle policy diff` shows the new grant.",
  ],
  deny: ["refuse the action", "Denied."],
};

export function register(program: Command): void {
  const approvals = program
    .command("approvals")
    .description("list and decide waiting Approvals and doubts")
    .examples("heddle approvals", "heddle approvals approve apr_0k3v9x2m7q1zd");
  approvals
    .command("list", { isDefault: true })
    .description("list those that are open")
    .option("--all", "also the latest that are closed")
    .json()
    .examples("heddle approvals", "heddle approvals --all --json")
    .action(list);
  for (const [choice, [description, done]] of Object.entries(CHOICES)) {
    approvals
      .command(`${choice} <id>`)
      .description(description)
      .examples(`heddle approvals ${choice} apr_0k3v9x2m7q1zd`)
      .action(async (id: string) => {
        await runOnStore(operations.decide, { id, choice: choice as Choice });
        print(done);
      });
  }
  approvals
    .command("answer <id> <ruling...>")
    .description("rule on a doubt")
    .examples('heddle approvals answer dbt_0k3v9x2m7q1zd "Keep the old endpoint."')
    .action((id: string, words: string[]) => {
      const ruling = words.join(" ").trim();
      if (!ruling) throw new Refusal("invalid", "The ruling is empty. `heddle approvals pass` passes a doubt on.");
      return answer(id, ruling);
    });
  approvals
    .command("pass <id>")
    .description("pass a doubt to the next link of the policy's chain")
    .examples("heddle approvals pass dbt_0k3v9x2m7q1zd")
    .action((id: string) => answer(id, null));
}

const loadDoubts = async () => (await import("../operations/index.ts")).TABLE.doubts;

async function answer(id: string, ruling: string | null): Promise<void> {
  await runOnStore((await loadDoubts()).answer, { id, ruling });
  print(ruling ? "Answered." : "Passed on.");
}

async function list({ all, ...options }: Json & { all?: boolean }): Promise<void> {
  const { find } = await loadDoubts();
  const page = { state: all ? undefined : "pending", limit: 200 } as const;
  const [{ approvals, next }, known] = await runOnStore((call) =>
    Promise.all([operations.find(call, page), find(call, page)]),
  );
  const doubts = known.doubts.filter(({ holder, ruling }) => holder || (all && ruling));
  const cut = (next ?? known.next) && `Only the latest ${page.limit} of a kind are shown. The console has the rest.`;
  const text = paragraphs(...approvals.map(describeApproval), ...doubts.map(describeDoubt), cut);
  report(options, { approvals, doubts }, text || "Nothing waits for a decision.");
}

type Approval = ResultOf<typeof operations.find>["approvals"][number];

function describeApproval({ id, result, sessionId, shown, reason, ...approval }: Approval): string {
  const deciders = [approval.decider, approval.adminsDecide && "an admin"].filter(Boolean).join(" or ");
  const standing =
    result.label === "pending"
      ? `waits for ${deciders} until ${showTime(approval.expiresAt)}`
      : `${result.label}${approval.decidedBy ? `, decided by ${approval.decidedBy}` : ""}`;
  const why = result.why ? `\n${indented(result.why, "  ")}` : "";
  return `${id}  ${standing}${why}\n  ${sessionId} must ask because ${reason}:\n${indented(shown)}`;
}

type Doubt = ResultOf<Table["doubts"]["answer"]>;

function describeDoubt({ id, sessionId, question, holder, ruling, ruledBy }: Doubt): string {
  const head = `${id}  ${holder ? `waits for ${holder}` : "closed"}\n  ${sessionId} asks:\n${indented(question)}`;
  return ruling ? `${head}\n  ${ruledBy} ruled:\n${indented(ruling)}` : head;
}
