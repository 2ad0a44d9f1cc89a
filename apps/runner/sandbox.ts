import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { MB } from "./limits/limits.ts";
import { type Guard, watch } from "./limits/watch.ts";

/** A folder that a script may see, and finds in the variable `name`. It works in the one named `WORKSPACE`. */
export type Mount = { name: string; from: string; to: string; writable?: boolean };

export type Script = {
  /** Run by bash, with `args` as `$1` and on. */
  text: string;
  args?: string[];
  input?: string | Buffer;
  env?: Record<string, string>;
  mounts: Mount[];
  /** The most that `/dev/shm` holds. */
  sharedMb?: number;
  /** It may read folders whose owner has shut them. */
  readsAll?: boolean;
  guard?: Guard;
  signal: AbortSignal;
  onOutput: (chunk: Buffer) => void;
  onComplaint: (chunk: Buffer) => void;
};

/**
 * `run` settles once all of a script's processes are gone: with its exit code, with nothing if it was aborted, or with
 * the error of its guard.
 */
export type Sandbox = { fault?: string; canSizeTmpfs?: boolean; run(script: Script): Promise<number | undefined> };

type Options = { tools: string[]; hidden: string[] };

const SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64".split(" ");
/** Only what programs need of /etc, which also holds keys and passwords. */
const SETTINGS = `alternatives ld.so.cache ssl/certs ssl/cert.pem ssl/openssl.cnf pki/ca-trust pki/tls/certs fonts
  localtime os-release passwd group protocols services hosts mime.types maven/m2.conf maven/logging`
  .split(/\s+/)
  // A distribution's Java does not start without the settings that it keeps here.
  .concat(readdirSync("/etc").filter((name) => /^java(?:-|$)/.test(name)))
  .map((name) => `/etc/${name}`);
/** Where people keep more than programs under /usr. */
const PRIVATE = "/usr/etc /usr/src /usr/local/etc /usr/local/src /usr/local/var /usr/local/pgsql/data".split(" ");
const PATH = "/usr/local/sbin /usr/local/bin /usr/local/go/bin /usr/sbin /usr/bin /sbin /bin".split(" ");

const NO_BUBBLEWRAP = "bubblewrap is not installed (on Debian or Ubuntu: apt install bubblewrap)";

/** Bubblewrap can be installed and still not work, so it is tried. Where it fails, `run` confines nothing. */
export async function openSandbox(options: Options): Promise<Sandbox> {
  const path = [...options.tools.flatMap((tool) => [join(tool, "bin"), tool]), dirname(process.execPath), ...PATH];
  const { system, inTmp } = systemFlags(options);
  // Since bubblewrap 0.7.
  const canSizeTmpfs = String(spawnSync("bwrap", ["--help"]).stdout).includes("--size");
  const run = (script: Script) => {
    const size = canSizeTmpfs ? ["--size", String((script.sharedMb ?? 64) * MB)] : [];
    const shared = [...size, "--tmpfs", "/dev/shm", "--remount-ro", "/dev"];
    const rights = script.readsAll ? ["--cap-add", "CAP_DAC_READ_SEARCH"] : [];
    const flags = script.mounts.flatMap(({ from, to, writable }) => [writable ? "--bind" : "--ro-bind", from, to]);
    const start = script.mounts.length > 0 ? ["--chdir", "/workspace"] : [];
    const variables = Object.entries(environment(script, "to", path.join(":"))).flatMap((pair) => [
      "--setenv",
      ...pair,
    ]);
    // `--new-session` would also take the sandbox's first process out of the group that a stop kills, and a stop
    // while it starts would miss it. `setsid` takes out only the script, which cannot outlive that process.
    const layout = [...system, ...rights, ...shared, ...flags, ...inTmp, ...start, "--remount-ro", "/"];
    return launch(["bwrap", ...layout, ...variables, "setsid"], script, { env: { PATH: process.env.PATH } });
  };

  let complaint = "";
  const listen = (chunk: Buffer) => void (complaint += chunk.toString());
  const probe = {
    text: "true",
    mounts: [],
    signal: AbortSignal.timeout(30_000),
    onOutput: listen,
    onComplaint: listen,
  };
  const fault = await run(probe).then(
    (code) => (code === 0 ? undefined : `bubblewrap does not work there (${complaint.trim().slice(0, 300)})`),
    () => NO_BUBBLEWRAP,
  );
  return fault ? { fault, run: runUnconfined } : { canSizeTmpfs, run };
}

function runUnconfined(script: Script) {
  const env = environment(script, "from", process.env.PATH ?? PATH.join(":"));
  return launch([], script, { env, cwd: env.WORKSPACE });
}

function environment({ mounts, env }: Script, side: "from" | "to", PATH: string): Record<string, string> {
  const folders = Object.fromEntries(mounts.map((mount) => [mount.name, mount[side]]));
  return { PATH, LANG: "C.UTF-8", TERM: "dumb", CI: "1", PAGER: "cat", ...folders, ...env };
}

/** A distribution's PHP loads its extensions by these files. One that says more may hold a licence key. */
function phpExtensions(): string[] {
  const within = (folder: string) => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);
  function onlyLoads(path: string): boolean {
    try {
      return !/^(?!;|extension=|$)/m.test(readFileSync(path, "utf8"));
    } catch {
      return false;
    }
  }
  return within("/etc/php")
    .flatMap((version) => within(join(version, "cli/conf.d")))
    .filter(onlyLoads);
}

/** What is under /tmp is mounted after the Session's own /tmp, which would cover it. */
function systemFlags({ tools, hidden }: Options) {
  // Node may be in a home folder, of which nothing else may show.
  const prefix = dirname(dirname(process.execPath));
  const node = prefix.startsWith("/usr") ? [] : [dirname(process.execPath), join(prefix, "lib/node_modules")];
  const shown = [...SYSTEM, ...SETTINGS, ...phpExtensions(), ...node, ...tools].filter((path) => existsSync(path));
  const masked = [...PRIVATE, ...hidden]
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .filter((path) => shown.some((folder) => `${path}/`.startsWith(`${folder}/`)));
  const mounts = (isChosen: (path: string) => boolean) => [
    ...shown
      .filter(isChosen)
      .flatMap((path) =>
        SYSTEM.includes(path) && lstatSync(path).isSymbolicLink()
          ? ["--symlink", readlinkSync(path), path]
          : ["--ro-bind", path, path],
      ),
    ...masked
      .filter(isChosen)
      .flatMap((path) =>
        statSync(path).isDirectory() ? ["--tmpfs", path, "--remount-ro", path] : ["--ro-bind", "/dev/null", path],
      ),
  ];
  const isInTmp = (path: string) => path.startsWith("/tmp/");
  // A mount cannot be renamed, so no command can put a link on the way to a folder that bubblewrap will make.
  const tops = [...new Set(shown.filter(isInTmp).map((path) => path.split("/", 3).join("/")))];
  return {
    system: [
      ..."--unshare-all --unshare-user --die-with-parent --clearenv --cap-drop ALL".split(" "),
      ..."--uid 1000 --gid 1000 --proc /proc --dev /dev".split(" "),
      ...mounts((path) => !isInTmp(path)),
    ],
    inTmp: [
      ...tops.flatMap((top) => ["--tmpfs", top]),
      ...mounts(isInTmp),
      ...tops.flatMap((top) => ["--remount-ro", top]),
    ],
  };
}

async function launch(prefix: string[], script: Script, options: { env: NodeJS.ProcessEnv; cwd?: string }) {
  const { text, args = [], input, guard, signal, onOutput, onComplaint } = script;
  if (signal.aborted) return;
  const [program = "", ...rest] = [...(guard?.prefix ?? []), ...prefix, "bash", "-c", text, "bash", ...args];
  const child = spawn(program, rest, { ...options, detached: true });
  const killGroup = () => {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
  };
  signal.addEventListener("abort", killGroup);
  child.stdin.on("error", () => {}).end(input);
  child.stdout.on("data", onOutput);
  child.stderr.on("data", onComplaint);
  child.on("exit", killGroup);
  // With no sandbox, a process can leave its group and keep the pipes open.
  const letGo = () => [child.stdout, child.stderr].map((pipe) => pipe.destroy());
  if (prefix.length === 0) child.on("exit", () => setTimeout(letGo, 2000).unref());
  const closed = once(child, "close").finally(() => signal.removeEventListener("abort", killGroup));
  if (guard && child.pid) await watch(guard, child.pid, closed, killGroup);
  const [code] = (await closed) as [number | null];
  return signal.aborted ? undefined : (code ?? 128);
}
