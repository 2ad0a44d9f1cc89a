import { existsSync, readdirSync, readFileSync } from "node:fs";
import { readdir, readlink, stat, statfs } from "node:fs/promises";

// What a command's processes use, as Linux tells it. Any of them may end while it is being looked at.

export const SEES_PROCESSES = existsSync("/proc/self/stat");

export function readKernel(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

export const figureIn = (text: string, name: string): number =>
  Number(new RegExp(`^${name}:?\\s+(\\d+)`, "m").exec(text)?.[1] ?? 0);

export const allPids = (): string[] =>
  SEES_PROCESSES ? readdirSync("/proc").filter((name) => /^\d+$/.test(name)) : [];

type Process = { pid: string; parent: string; session: string; threads: number };

/** In the sandbox an orphan still descends from `leader`. Outside it, one is known by its session. */
export function familyOf(leader: number): Process[] {
  const children = new Map<string, Process[]>();
  const family = new Set<Process>();
  for (const pid of allPids()) {
    const line = readKernel(`/proc/${pid}/stat`);
    const fields = line.slice(line.lastIndexOf(")") + 2).split(" ");
    const each = { pid, parent: fields[1] ?? "", session: fields[3] ?? "", threads: Number(fields[17] ?? 0) };
    if (!children.get(each.parent)?.push(each)) children.set(each.parent, [each]);
    if (each.session === String(leader)) family.add(each);
  }
  for (const { pid } of family) for (const child of children.get(pid) ?? []) family.add(child);
  return [...family];
}

/**
 * `inFiles` is what lies in files that are kept in memory, which may be the very pages that are mapped as shared.
 * The quick count has a page once for each process that shares it, so an excess is counted again with care.
 */
export function holdsOver(family: Process[], inFiles: number, mostBytes: number): boolean {
  function count(file: string, own: string[], shared: string): number {
    const texts = family.map(({ pid }) => readKernel(`/proc/${pid}/${file}`));
    const sum = (name: string) => texts.reduce((all, text) => all + figureIn(text, name) * 1024, 0);
    return own.reduce((all, name) => all + sum(name), Math.max(sum(shared), inFiles));
  }
  if (count("status", ["RssAnon", "VmSwap"], "RssShmem") <= mostBytes) return false;
  return count("smaps_rollup", ["Pss_Anon", "SwapPss"], "Pss_Shmem") > mostBytes;
}

const TMPFS = 0x01021994;

const gone = () => undefined;

function tmpfsIn(pid: string): [device: string, path: string][] {
  const rows = readKernel(`/proc/${pid}/mountinfo`).matchAll(/^\d+ \d+ (\S+) \S+ (\S+) .* - tmpfs /gm);
  const unescaped = (path: string) =>
    path.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
  return Array.from(rows, ([, device = "", path = ""]) => [device, `/proc/${pid}/root${unescaped(path)}`]);
}

/** What no folder of the Runner's shows: each tmpfs of the command's own, and open files that have no name. */
export async function hiddenFiles(family: Process[]): Promise<{ memory: number; disk: number }> {
  const bytes = { memory: 0, disk: 0 };
  const seen = new Set(tmpfsIn("self").map(([device]) => device));
  const isNew = (key: string) => !seen.has(key) && seen.add(key);
  for (const { pid } of family) {
    const namespace = await readlink(`/proc/${pid}/ns/mnt`).catch(gone);
    for (const [device, path] of namespace && isNew(namespace) ? tmpfsIn(pid) : []) {
      const mount = isNew(device) && (await statfs(path).catch(gone));
      if (mount && mount.type === TMPFS) bytes.memory += (mount.blocks - mount.bfree) * mount.bsize;
    }
    for (const fd of (await readdir(`/proc/${pid}/fd`).catch(gone)) ?? []) {
      const name = (await readlink(`/proc/${pid}/fd/${fd}`).catch(gone)) ?? "";
      if (!name.endsWith(" (deleted)") || name.startsWith("/dev/shm/")) continue;
      const file = await stat(`/proc/${pid}/fd/${fd}`).catch(gone);
      if (file && isNew(`${file.dev}/${file.ino}`))
        bytes[name.startsWith("/memfd:") ? "memory" : "disk"] += file.blocks * 512;
    }
  }
  return bytes;
}
