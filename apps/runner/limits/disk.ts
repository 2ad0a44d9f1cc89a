import { statfsSync } from "node:fs";
import { MAX_PATCH_BYTES } from "../../../features/runners/protocol.ts";
import type { Mount, Sandbox, Script } from "../sandbox.ts";
import { MB } from "./limits.ts";

/** Others' deletions can hide growth from the disk's own count, but for no longer than this. */
const MEASURE_EVERY_MS = 10_000;
/** A Workspace that is walked this quickly is also walked as each command ends. */
const QUICK_MS = 250;
/** For one that is over its limit already, and runs a command to make room. */
const SLACK_BYTES = MB;

/** By the time of change, which no program can set. A folder that was shut is opened first. */
const TAKE_BACK = `
drop() { find "\${1:?}/." -type d ! -perm -700 -exec chmod u+rwx {} ';' -o ! -type d -newerct "$SINCE" "\${@:2}" -print0; }
{ drop "$HOME"; drop "$TMPDIR"; [ -z "$WORKSPACE_TOO" ] || drop "$WORKSPACE" -size +${MAX_PATCH_BYTES}c; } |
  xargs -0 rm -fv | wc -l`;

/** What is left on the fullest of the disks that hold these folders. */
export function roomIn(mounts: Mount[]) {
  const disks = mounts.filter(({ writable }) => writable).map(({ from }) => statfsSync(from));
  return {
    bytes: Math.min(...disks.map(({ bavail, bsize }) => bavail * bsize)),
    files: Math.min(...disks.map(({ files, ffree }) => (files > 0 ? ffree : Infinity))),
  };
}

/**
 * What one Workspace keeps on disk. No quota is to be had without root, and walking a checkout is slow. So it is
 * walked only when the disk has lost enough room, to whomever, for the Workspace to be over its limit.
 */
export class DiskUse {
  #measured = Infinity;
  #grown = 0;
  #room = 0;
  #measureAt = 0;
  #walkMs = 0;
  #measuring?: Promise<void>;
  /** What a person's own folder held before, which does not count. */
  #theirs?: number;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly mounts: Mount[],
    private readonly isExposed: boolean,
  ) {
    if (!isExposed) this.#theirs = 0;
  }

  /** Called as a command starts. Gives the most that there may be by its end. */
  async allowance(mostBytes: number): Promise<number> {
    this.#room = roomIn(this.mounts).bytes;
    this.#measureAt = Date.now() + MEASURE_EVERY_MS;
    if (this.#measured + this.#grown > mostBytes) await this.#measure();
    return this.#measured > mostBytes ? this.#measured + SLACK_BYTES : mostBytes;
  }

  async isOver(mostBytes: number, isLast: boolean): Promise<boolean> {
    const room = roomIn(this.mounts).bytes;
    this.#grown += Math.max(0, this.#room - room);
    this.#room = room;
    const isDue = Date.now() >= this.#measureAt || (isLast && this.#walkMs < QUICK_MS);
    if (this.#measured + this.#grown <= mostBytes && !isDue) return false;
    await this.#measure();
    return this.#measured > mostBytes;
  }

  /**
   * Deletes what a command wrote, or each one could leave the disk fuller by what it took between two looks. What a
   * checkpoint could hold is spared, and so is a person's own folder. Says what went.
   */
  async takeBack(since: Date): Promise<string | undefined> {
    const env = { SINCE: since.toISOString(), WORKSPACE_TOO: this.isExposed ? "" : "yes" };
    if (!(await this.#figure({ text: TAKE_BACK, env, mounts: this.mounts }))) return;
    const large = this.isExposed ? "" : `, and those over ${MAX_PATCH_BYTES / MB} MB in the checkout,`;
    return `Files that were written in $HOME and /tmp while it ran${large} have been deleted.`;
  }

  async #figure(script: Pick<Script, "text" | "env" | "mounts" | "readsAll">): Promise<number> {
    let printed = "";
    await this.sandbox.run({
      ...script,
      signal: AbortSignal.timeout(10 * 60_000),
      onOutput: (chunk) => void (printed += chunk.toString()),
      onComplaint() {},
    });
    return Number.parseInt(printed, 10);
  }

  #measure(): Promise<void> {
    return (this.#measuring ??= this.#walk().finally(() => (this.#measuring = undefined)));
  }

  async #walk(): Promise<void> {
    const began = Date.now();
    const folders = this.mounts.filter(({ writable }) => writable);
    this.#grown = 0;
    const kb = await this.#figure({
      text: `du -skc ${folders.map(({ name }) => `"$${name}/."`).join(" ")} | tail -1`,
      mounts: folders.map((mount) => ({ ...mount, writable: false })),
      readsAll: true,
    });
    const bytes = kb * 1024;
    if (Number.isNaN(bytes)) throw new Error("The checkout's size could not be measured.");
    this.#measured = bytes - (this.#theirs ??= bytes);
    this.#walkMs = Date.now() - began;
    this.#measureAt = Date.now() + Math.max(MEASURE_EVERY_MS, 10 * this.#walkMs);
  }
}
