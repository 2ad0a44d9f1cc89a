import type { Command } from "commander";
import { type Approval, type Choice, listApprovals } from "../../../core/approvals/approvals.ts";
import type { Db } from "../../../core/database/client.ts";
import { personOf } from "../../../core/people/accounts.ts";
import { terminalActor } from "../../../core/people/actors.ts";
import { decideApproval } from "../../../core/rights/decide-approval.ts";
import { paragraphs } from "../../../core/text.ts";
import { showTime } from "../../../core/time.ts";
import { answerDoubt, type Doubt, listDoubts } from "../../../features/escalation/doubts.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { approvalSchema, doubtSchema } from "../api/decisions.ts";
import { withStore } from "./database.ts";
import { examples, JSON_FLAG, type Json } from "./options.ts";
import { indented, print, report } from "./output.ts";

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
    .addHelpText("after", examples("heddle approvals", "heddle approvals approve apr_0k3v9x2m7q1zd"));
  approvals
    .command("list", { isDefault: true })
    .description("list those that are open")
    .option("--all", "also the latest that are closed")
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle approvals", "heddle approvals --all --json"))
    .action(list);
  for (const [choice, [description, done]] of Object.entries(CHOICES)) {
    approvals
      .command(`${choice} <id>`)
      .description(description)
      .addHelpText("after", examples(`heddle approvals ${choice} apr_0k3v9x2m7q1zd`))
      .action(async (id: string) => {
        await withStore((store) =>
          store.transaction(async (tx) => decideApproval(tx, id, choice as Choice, await asAdmin(tx.db))),
        );
        print(done);
      });
  }
  approvals
    .command("answer <id> <ruling...>")
    .description("rule on a doubt")
    .addHelpText("after", examples('heddle approvals answer dbt_0k3v9x2m7q1zd "Keep the old endpoint."'))
    .action((id: string, words: string[]) => {
      const ruling = words.join(" ").trim();
      if (!ruling) throw new Refusal("invalid", "The ruling is empty. `heddle approvals pass` passes a doubt on.");
      return answer(id, ruling);
    });
  approvals
    .command("pass <id>")
    .description("pass a doubt to the next link of the policy's chain")
    .addHelpText("after", examples("heddle approvals pass dbt_0k3v9x2m7q1zd"))
    .action((id: string) => answer(id));
}

async function asAdmin(db: Db) {
  const actor = terminalActor();
  return { actor, accounts: (await personOf(db, actor)).accounts, isAdmin: true };
}

async function answer(id: string, ruling?: string): Promise<void> {
  await withStore((store) => store.transaction(async (tx) => answerDoubt(tx, id, ruling, await asAdmin(tx.db))));
  print(ruling ? "Answered." : "Passed on.");
}

async function list({ all, ...options }: Json & { all?: boolean }): Promise<void> {
  const [approvals, known] = await withStore(({ db }) =>
    Promise.all([listApprovals(db, all ? undefined : "pending"), listDoubts(db)]),
  );
  const doubts = known.filter(({ holder }) => all || holder);
  report(
    options,
    { approvals: approvalSchema.array().parse(approvals), doubts: doubtSchema.array().parse(doubts) },
    paragraphs(...approvals.map(describeApproval), ...doubts.map(describeDoubt)) || "Nothing waits for a decision.",
  );
}

function describeApproval({ id, state, sessionId, shown, reason, ...approval }: Approval): string {
  const deciders = [approval.decider, approval.adminsDecide && "an admin"].filter(Boolean).join(" or ");
  const standing =
    state === "pending"
      ? `waits for ${deciders} until ${showTime(approval.expiresAt)}`
      : `${state}${approval.decidedBy ? `, decided by ${approval.decidedBy}` : ""}`;
  return `${id}  ${standing}\n  ${sessionId} must ask because ${reason}:\n${indented(shown)}`;
}

function describeDoubt({ id, sessionId, question, holder, ruling, ruledBy }: Doubt): string {
  const head = `${id}  ${holder ? `waits for ${holder}` : "closed"}\n  ${sessionId} asks:\n${indented(question)}`;
  return ruling ? `${head}\n  ${ruledBy} ruled:\n${indented(ruling)}` : head;
}
