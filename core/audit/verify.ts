import { tryJson } from "../json.ts";
import { type Entry, hashOfEntry, type Line, lineSchema, NO_HASH } from "./format.ts";
import { type Certified, fingerprintOf, isSignedBy, STATEMENTS, signerOf } from "./keys.ts";

type FaultKind = "unreadable" | "changed" | "removed" | "reordered" | "cut_off" | "wrong_signer" | "wrong_root";

/** `entry` is the first that cannot be relied on. */
type Fault = { fault: FaultKind; entry: number; message: string };

export type Verdict =
  | { ok: true; entries: number; hash: string; exportedAt: string; roots: string[] }
  | ({ ok: false; line: number } & Fault);

/** Checks an export with nothing but its own lines and, where they are given, the fingerprints of its root keys. */
export async function verifyAudit(texts: AsyncIterable<string> | string[], pinned: string[] = []): Promise<Verdict> {
  const chain = new Chain(pinned);
  let found: (Fault & { line: number }) | undefined;
  let number = 0;
  let lastLine = 1;
  for await (const text of texts) {
    number++;
    if (!text.trim()) continue;
    lastLine = number;
    const line = lineSchema.safeParse(tryJson(text.trim())).data;
    const fault = found ? undefined : chain.take(line);
    if (fault) found = { ...fault, line: number };
    if (found && found.fault !== "removed") break;
    // Only the rest of the file tells a missing entry from a misplaced one.
    if (found && line?.type === "entry" && line.seq === found.entry) {
      return { ok: false, ...found, fault: "reordered", message: `Entry ${line.seq} was moved to line ${number}.` };
    }
  }
  return found ? { ok: false, ...found } : chain.close(lastLine);
}

class Chain {
  #count = 0;
  #hash = NO_HASH;
  #hasHeader = false;
  #exportedAt?: string;
  readonly #keys = new Map<string, Certified>();
  readonly #roots = new Set<string>();

  constructor(readonly pinned: string[]) {}

  take(line: Line | undefined): Fault | undefined {
    const next = this.#count + 1;
    if (!this.#hasHeader) {
      this.#hasHeader = line?.type === "heddle-audit";
      return this.#hasHeader ? undefined : this.#notAnExport();
    }
    if (this.#exportedAt) return this.#fault("changed", "This line was added after the end of the export.");
    if (line?.type === "entry") return this.#takeEntry(line);
    if (line?.type === "end") return this.#takeEnd(line);
    if (line?.type !== "key")
      return this.#fault("changed", `The line in the place of entry ${next} was changed or cut short.`);
    if (!isSignedBy(line.root, STATEMENTS.key(line), line.certificate))
      return this.#fault("changed", `The certificate of the key of ${line.signer} was changed.`);
    this.#keys.set(line.key, line);
  }

  close(line: number): Verdict {
    const [entries, exportedAt] = [this.#count, this.#exportedAt];
    if (exportedAt) return { ok: true, entries, hash: this.#hash, exportedAt, roots: [...this.#roots] };
    const cut = `The export was cut off after entry ${entries}: its signed end is missing.`;
    return { ok: false, line, ...(this.#hasHeader ? this.#fault("cut_off", cut) : this.#notAnExport()) };
  }

  #takeEntry(entry: Entry): Fault | undefined {
    const next = this.#count + 1;
    if (hashOfEntry(entry) !== entry.hash || !isSignedBy(entry.key, STATEMENTS.entry(entry.hash), entry.signature))
      return this.#fault("changed", `Entry ${next} was changed.`);
    if (entry.seq > next) return this.#fault("removed", `Entry ${next} was removed.`);
    if (entry.seq < next) return this.#fault("reordered", `Entry ${entry.seq} comes again in the place of ${next}.`);
    if (entry.previous !== this.#hash)
      return this.#fault("changed", `Entry ${next} does not follow from the one before it: one was replaced.`);
    const key = this.#keys.get(entry.key);
    const signer = signerOf(entry.record);
    if (key?.signer !== signer) {
      const whose = key ? `the key of ${key.signer}` : "a key with no certificate";
      return this.#fault("wrong_signer", `Entry ${next} belongs to ${signer}, and is signed by ${whose}.`);
    }
    const fault = this.#takeRoot(key.root, `Entry ${next}`);
    [this.#count, this.#hash] = [next, entry.hash];
    return fault;
  }

  #takeEnd(end: Line & { type: "end" }): Fault | undefined {
    if (!isSignedBy(end.root, STATEMENTS.end(end), end.signature))
      return this.#fault("changed", `The end of the export, after entry ${this.#count}, was changed.`);
    if (end.count > this.#count)
      return this.#fault("cut_off", `The export was cut off after entry ${this.#count}, of ${end.count}.`);
    if (end.hash !== this.#hash)
      return {
        fault: "changed",
        entry: this.#count,
        message: `Entry ${this.#count} is not the one that was exported.`,
      };
    this.#exportedAt = end.at;
    return this.#takeRoot(end.root, "The end of the export");
  }

  #takeRoot(root: string, what: string): Fault | undefined {
    const fingerprint = fingerprintOf(root);
    this.#roots.add(fingerprint);
    if (this.pinned.length === 0 || this.pinned.includes(fingerprint)) return;
    return this.#fault("wrong_root", `${what} is signed under the root key ${fingerprint}, which you did not pin.`);
  }

  #notAnExport = () => this.#fault("unreadable", "This is not an audit export in UTF-8 that this Heddle can read.");

  #fault = (fault: FaultKind, message: string): Fault => ({ fault, entry: this.#count + 1, message });
}
