import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Reply, Request } from "./server.ts";

/** By path; null deletes the file. */
export type Changes = Record<string, string | Uint8Array | null>;

const ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
const STATUSES = { A: "added", D: "removed", R: "renamed" };

/** A real bare repository. Starting git is most of what a fake GitHub costs, so it is asked no more than it must be. */
export class Git {
  readonly #answers = new Map<string, Buffer>();

  constructor(readonly folder: string) {
    for (const part of ["objects", "refs"]) mkdirSync(join(folder, part), { recursive: true });
    writeFileSync(join(folder, "HEAD"), "ref: refs/heads/main\n");
    writeFileSync(join(folder, "config"), "[core]\nbare = true\n");
  }

  bytes(args: string[], input?: Buffer) {
    return execFileSync("git", args, { cwd: this.folder, env: ENV, input, maxBuffer: 2 ** 28, stdio: "pipe" });
  }

  run(...args: string[]) {
    return this.bytes(args).toString();
  }

  /** For what names objects by their ids alone, and so has one answer for ever. */
  #once(...args: string[]) {
    const key = args.join("\0");
    if (!this.#answers.has(key)) this.#answers.set(key, this.bytes(args));
    return this.#answers.get(key);
  }

  resolve(ref: string) {
    const file = join(this.folder, ref.startsWith("refs/") ? ref : `refs/heads/${ref}`);
    const args = ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`];
    try {
      if (statSync(file, { throwIfNoEntry: false })?.isFile()) return readFileSync(file, "utf8").trim();
      return (/^[\da-f]{40}$/.test(ref) ? this.#once(...args) : this.bytes(args)).toString().trim();
    } catch {
      return undefined;
    }
  }

  /** Every file and folder of a commit. */
  tree(sha: string) {
    const entries = this.#once("ls-tree", "-r", "-t", "-z", sha).toString().split("\0").filter(Boolean);
    return entries.map((entry) => ({ type: entry.split(" ")[1], path: entry.slice(entry.indexOf("\t") + 1) }));
  }

  blob(sha: string, path: string) {
    return this.#once("cat-file", "blob", `${sha}:${path}`);
  }

  commit(ref: string, changes: Changes, { parent = this.resolve(ref), message = "Change files", by = "ada" } = {}) {
    const data = (content: string | Uint8Array) => [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
    const script = [
      `commit ${ref}\ncommitter ${by} <${by}@example.com> ${Math.floor(Date.now() / 1000)} +0000\n`,
      ...data(message),
      parent ? `from ${parent}\n` : "",
      ...Object.entries(changes).flatMap(([path, content]) =>
        content === null
          ? [`D ${JSON.stringify(path)}\n`]
          : [`M 644 inline ${JSON.stringify(path)}\n`, ...data(content)],
      ),
    ];
    this.bytes(["fast-import", "--quiet", "--force"], Buffer.concat(script.map((part) => Buffer.from(part))));
    return this.resolve(ref);
  }

  /** As GitHub lists a pull request's files: against the merge base, with no patch for a binary one. */
  changedFiles(base: string, head: string) {
    const range = `${base}...${head}`;
    const fields = this.run("diff", "--name-status", "-z", "-M", range).split("\0");
    const diffs = this.run("diff", "-M", range).split(/^diff --git /m);
    return diffs.slice(1).map((diff) => {
      const status = STATUSES[fields.shift()?.[0]] ?? "modified";
      const previous_filename = status === "renamed" ? fields.shift() : undefined;
      const start = diff.search(/^@@ /m);
      const patch = start < 0 ? undefined : diff.slice(start).replace(/\n$/, "");
      return { filename: fields.shift(), previous_filename, status, patch };
    });
  }
}

export async function serveGit(git: Git, path: string, request: Request, mayChangeWorkflows: boolean): Promise<Reply> {
  const hooks = mayChangeWorkflows ? "" : ` 'core.hooksPath=${join(import.meta.dirname, "without-workflows")}'`;
  const backend = spawn("git", ["http-backend"], {
    stdio: ["pipe", "pipe", "ignore"],
    env: {
      ...ENV,
      GIT_PROJECT_ROOT: git.folder,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_CONFIG_PARAMETERS: `'uploadpack.allowAnySHA1InWant=true' 'uploadpack.allowFilter=true'${hooks}`,
      GIT_PROTOCOL: request.headers["git-protocol"]?.toString(),
      PATH_INFO: path,
      QUERY_STRING: request.url.search.slice(1),
      REQUEST_METHOD: request.line.split(" ")[0],
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      REMOTE_USER: "x-access-token",
    },
  });
  backend.stdin.on("error", () => {}).end(request.raw);
  const output = await buffer(backend.stdout);
  const end = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, end).toString().toLowerCase().split("\r\n");
  const { status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  const body = output.subarray(end + 4);
  const [, declined] = body.toString().match(/ng (\S+) pre-receive hook declined/) ?? [];
  return declined ? declining(declined, NO_WORKFLOWS) : { status: Number.parseInt(status, 10), headers, body };
}

const NO_WORKFLOWS = "refusing to allow a GitHub App to create or update workflow without `workflows` permission";

/** The branch that a request to `git-receive-pack` moves, if it moves one. */
export const branchOf = ({ raw }: Request) => /^\w{44} \w{40} (refs\/heads\/[^\0]+)/.exec(raw.toString())?.[1];

/** Refuses a push. A hook cannot word the reason that git reports. */
export function declining(ref: string, reason: string): Reply {
  const packet = (text: string) => (text.length + 4).toString(16).padStart(4, "0") + text;
  const body = `${packet(`\x01${packet("unpack ok\n")}${packet(`ng ${ref} ${reason}\n`)}0000`)}0000`;
  return { headers: { "content-type": "application/x-git-receive-pack-result" }, body };
}
