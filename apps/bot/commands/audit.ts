import { once } from "node:events";
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { InvalidArgumentError } from "commander";
import { deriveKeys, fingerprintOf } from "../../../core/audit/keys.ts";
import { type Verdict, verifyAudit } from "../../../core/audit/verify.ts";
import type { Json } from "../../../core/terminal/command.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { withFile } from "../../../core/terminal/files.ts";
import { report } from "../../../core/terminal/output.ts";
import { showProgress, withProgress } from "../../../core/terminal/progress.ts";
import { audit as operations } from "../operations/audit.ts";
import { runOnStore } from "./database.ts";

export function register(program: Command): void {
  const audit = program
    .command("audit")
    .description("export the signed record of what Heddle did, or check one")
    .examples("heddle audit export > audit.jsonl", "heddle audit verify audit.jsonl");
  audit
    .command("export")
    .description("print the whole record as JSON lines, and its root key's fingerprint on standard error")
    .examples("heddle audit export > audit.jsonl", "heddle audit export | gzip > audit.jsonl.gz")
    .action(exportAll);
  audit
    .command("verify")
    .description("check an export, with no database or server; exits with 1 if it was altered")
    .argument("<file>", "an export, or - for standard input")
    .option("--root <fingerprint>", "accept only this root key; may be repeated", fingerprints)
    .json()
    .examples('heddle audit verify audit.jsonl --root "$(cat root.txt)"')
    .action(verify);
}

function fingerprints(given: string, earlier: string[] = []): string[] {
  if (!/^[\da-f]{64}$/i.test(given)) throw new InvalidArgumentError("A fingerprint is 64 hexadecimal digits.");
  return [...earlier, given.toLowerCase()];
}

function exportAll(): Promise<void> {
  return runOnStore(async (call) => {
    let bytes = 0;
    for await (const batch of await operations.export(call)) {
      bytes += batch.length;
      if (!process.stdout.isTTY) showProgress(`Exported ${(bytes / 1e6).toFixed(1)} MB…`);
      if (!process.stdout.write(batch)) await once(process.stdout, "drain");
    }
    showProgress("");
    console.error(`Root key: ${fingerprintOf(deriveKeys(call.secret).root.key)}`);
  });
}

async function verify(file: string, { root, ...options }: Json & { root?: string[] }): Promise<void> {
  const verdict = await withFile(file, async () => {
    const input = file === "-" ? process.stdin : createReadStream(file);
    const lines = createInterface({ input, crlfDelay: Infinity });
    return withProgress("Checking…", () => verifyAudit(lines, root)).finally(() => input.destroy());
  });
  report(options, verdict, verdict.ok ? describe(verdict, root) : `${file}:${verdict.line}: ${verdict.message}`);
  if (!verdict.ok) process.exitCode = 1;
}

function describe({ entries, hash, exportedAt, roots }: Verdict & { ok: true }, pinned?: string[]): string {
  return [
    `Intact: ${entries.toLocaleString("en")} ${entries === 1 ? "entry" : "entries"}, exported at ${exportedAt}.`,
    `Last hash: ${hash}`,
    ...roots.map((root) => `Root key:  ${root}`),
    ...(pinned
      ? []
      : ["Anyone can sign an export with a root key of their own. Pin the one that you know with --root."]),
  ].join("\n");
}
