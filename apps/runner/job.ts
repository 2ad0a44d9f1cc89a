import { paragraphs } from "../../core/text.ts";
import type { Action, Order, Progress, Result } from "../../features/runners/protocol.ts";
import type { Checkout } from "./checkout.ts";
import { type Machine, Output, runCommand } from "./command.ts";
import { edit, search, view, write } from "./files.ts";
import { remakeLockfiles } from "./lockfiles.ts";
import { ensureSetup } from "./setup.ts";
import { describeError, JobError } from "./shell.ts";
import { sync } from "./sync.ts";
import type { Workspaces } from "./workspaces.ts";

export type Bench = Machine & { workspaces: Workspaces; mayRunUnconfined: boolean };

export type Job = {
  order: Order;
  signal: AbortSignal;
  onProgress: (progress: Progress) => void;
  /** Called in the Workspace's turn, so that no older checkpoint follows a newer one. */
  onResult(result: Result): void;
};

const PROGRESS_EVERY_MS = 500;
const PROGRESS_LENGTH = 12_000;

/** Ends with one call of `onResult`, whatever goes wrong. */
export async function doJob(bench: Bench, job: Job): Promise<void> {
  const { id, action, workspace, terms } = job.order;
  const answer = (result: Omit<Result, "type" | "id">) => job.onResult({ type: "result", id, ...result });
  try {
    if (bench.sandbox.fault && (terms.requireSandbox || !bench.mayRunUnconfined)) {
      throw new JobError(
        `Nothing was run, because the Runner has no sandbox: ${bench.sandbox.fault}. An admin can mend that, add a Runner on another machine, or opt out of the sandbox (docs/runners.md).`,
      );
    }
    const { checkout, turns } = bench.workspaces.get(workspace);
    const started = await turns.add(async () => {
      if (job.signal.aborted) throw new JobError("It was stopped before it began.");
      await checkout.ensure(workspace);
      if (action.do === "run") return start(bench, checkout, job, action.command);
      const text = await act(checkout, job.order, action);
      if (action.do === "view" || action.do === "search") answer({ text, exitCode: 0 });
      else {
        const remade = await remakeLockfiles(bench, checkout, job.order, job.signal);
        answer({ text: paragraphs(text, remade), exitCode: 0, checkpoint: await checkout.save() });
      }
    });
    const result = await started?.running;
    if (result) await turns.add(async () => answer({ ...result, checkpoint: await checkout.save() }), { priority: 1 });
  } catch (error) {
    answer({ text: `Error: ${describeError(error as Error)}` });
  }
}

async function act(checkout: Checkout, order: Order, action: Exclude<Action, { do: "run" }>): Promise<string> {
  if (action.do === "view") return view(checkout.shell, action);
  if (action.do === "search") return search(checkout.shell, action);
  if (action.do === "write") return write(checkout.shell, action);
  if (action.do === "edit") return edit(checkout.shell, action);
  return sync(checkout, order, action);
}

/** Resolves when the command has ended, and so holds up the next Job, unless it is to run in the background. */
async function start(bench: Bench, checkout: Checkout, { order, signal, onProgress }: Job, text: string) {
  const remade = await remakeLockfiles(bench, checkout, order, signal);
  const hasConflicts = (await checkout.conflicts()).length > 0;
  const setup = hasConflicts
    ? "(No dependency is installed or updated until the conflicts are settled.)"
    : await ensureSetup(bench, checkout, order, signal);
  const output = new Output();
  const command = { ...order.terms, text, checkout, signal, output };
  let told = 0;
  const tell = () => {
    told = output.bytes;
    onProgress({ type: "progress", id: order.id, text: output.toString().slice(-PROGRESS_LENGTH) });
  };
  const ticker = setInterval(() => output.bytes > told && tell(), PROGRESS_EVERY_MS);
  const running = runCommand(bench, command)
    .then((result) => ({ ...result, text: paragraphs(remade, setup, result.text) }))
    .finally(() => clearInterval(ticker));

  if (!order.isLong) await running;
  return { running };
}
