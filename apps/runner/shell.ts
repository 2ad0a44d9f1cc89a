import { MAX_PATCH_BYTES } from "../../features/runners/protocol.ts";
import { guardMachine } from "./limits/watch.ts";
import type { Mount, Sandbox } from "./sandbox.ts";

/** Its message is the Job's result. */
export class JobError extends Error {
  override readonly name = "JobError";
}

export class TooLargeError extends JobError {}

/** Runs one of the Runner's own scripts in the sandbox, and gives its output. It stops at the first step that fails. */
export type Shell = (text: string, args?: string[], input?: string | Buffer) => Promise<Buffer>;

const TIMEOUT_MS = 10 * 60_000;
const MAX_COMPLAINT_LENGTH = 2000;

export function createShell(sandbox: Sandbox, mounts: Mount[]): Shell {
  return async (text, args, input) => {
    const chunks: Buffer[] = [];
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(new JobError("That took over ten minutes.")), TIMEOUT_MS);
    let [bytes, complaint] = [0, ""];
    const code = await sandbox
      .run({
        text: `set -eo pipefail\nrefuse() { echo "$1" >&2; exit 1; }\n${text}`,
        args,
        input,
        mounts,
        guard: guardMachine(mounts),
        signal: abort.signal,
        onOutput(chunk) {
          if ((bytes += chunk.length) <= MAX_PATCH_BYTES) chunks.push(chunk);
          else abort.abort(new TooLargeError(`That is over ${MAX_PATCH_BYTES / 2 ** 20} MB.`));
        },
        onComplaint: (chunk) => void (complaint = (complaint + chunk.toString()).slice(-MAX_COMPLAINT_LENGTH)),
      })
      .finally(() => clearTimeout(timer));
    abort.signal.throwIfAborted();
    if (code !== 0) throw new JobError(complaint.trim() || `It failed with exit code ${code}.`);
    return Buffer.concat(chunks);
  };
}

/** Programs tell of a full disk only in words. */
export const describeError = ({ message }: Error): string =>
  /no space left|quota exceeded|disk is full|out of diskspace/i.test(message)
    ? "The Runner's disk is full. Delete what you do not need with a command, or have an admin make room."
    : message;
