import { execFile } from "node:child_process";
import { devNull } from "node:os";
import { isDiskFull, machineFaultOf } from "../errors/machine.ts";
import { OutsideError } from "../errors/outside-error.ts";

type GitOptions = {
  config?: Record<string, string>;
  timeoutMs?: number;
  maxBytes?: number;
  /** With `latin1`, the output has one character for each byte. */
  encoding?: "latin1";
  /** Without it nothing is fetched, not even what a partial clone lacks: its settings could name a program for that. */
  usesRemote?: boolean;
};

/** `code` is git's exit code, or the limit that stopped it. */
export type GitResult = { code: number | "too_slow" | "too_large"; output: string; complaint: string };

const TIMEOUT_MS = 30_000;
const MAX_BYTES = 64 * 2 ** 20;
const MAX_ARGUMENT_LENGTH = 5000;
const PROTOCOLS = "https:http:file";
const INHERITED = /^(?:PATH|(?:https?|all|no)_proxy|GIT_SSL_CA(?:INFO|PATH)|SSL_CERT_(?:FILE|DIR))$/i;

const ISOLATED = {
  HOME: devNull,
  LC_ALL: "C.UTF-8",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_TERMINAL_PROMPT: "0",
};
const SAFE_CONFIG = { "core.hooksPath": devNull, "core.fsmonitor": "false", "credential.helper": "" };

/** Runs git with none of the machine's own settings. `config` travels in the environment, so it may hold a secret. */
export async function runGit(gitFolder: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  if (args.some((arg) => arg.includes("\0") || arg.length > MAX_ARGUMENT_LENGTH)) {
    throw new OutsideError(
      "invalid",
      `A path or pattern must be under ${MAX_ARGUMENT_LENGTH} characters, with no NUL.`,
    );
  }
  const { config, usesRemote, encoding, timeoutMs: timeout = TIMEOUT_MS, maxBytes: maxBuffer = MAX_BYTES } = options;
  const env = { ...environment({ ...SAFE_CONFIG, ...config }), GIT_ALLOW_PROTOCOL: usesRemote ? PROTOCOLS : "" };
  const command = ["-C", gitFolder, "--git-dir=.", "--bare", ...args];
  return new Promise((resolve, reject) => {
    execFile("git", command, { env, timeout, maxBuffer, encoding: encoding ?? "utf8" }, (error, output, stderr) => {
      const done = (code: GitResult["code"]) => resolve({ code, output, complaint: stderr.trim() });
      if (!error) done(0);
      else if (typeof error.code === "number") done(error.code);
      else if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") done("too_large");
      else if (error.killed) done("too_slow");
      else if (error.code === "ENOENT") reject(new OutsideError("invalid", "git is not installed where Heddle runs."));
      else if (machineFaultOf(error)) reject(error);
      else reject(new OutsideError("unreachable", `git could not run (${error.signal ?? error.code}).`));
    });
  });
}

function environment(config: Record<string, string>): NodeJS.ProcessEnv {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));
  const entries = Object.entries(config);
  const env: NodeJS.ProcessEnv = { ...inherited, ...ISOLATED, GIT_CONFIG_COUNT: String(entries.length) };
  entries.forEach(([key, value], index) => {
    env[`GIT_CONFIG_KEY_${index}`] = key;
    env[`GIT_CONFIG_VALUE_${index}`] = value;
  });
  return env;
}

/** git tells these only in words. */
const SHORTAGES = {
  ENOSPC: /No space left on device|Out of diskspace|Disk quota exceeded/,
  EROFS: /Read-only file system/,
  ENOMEM: /Cannot allocate memory|Out of memory/,
};

/**
 * Throws if a command that writes to `folder` failed for a fault of this machine, so that its work is held.
 * `ownWords` is what it said that neither a server nor a file's name could have put there.
 */
export async function blameMachine(folder: string, { code }: GitResult, ownWords = ""): Promise<void> {
  if (code === 0) return;
  const said = Object.entries(SHORTAGES).find(([, words]) => words.test(ownWords))?.[0];
  const fault = said ?? ((await isDiskFull(folder)) && "ENOSPC");
  if (fault) throw Object.assign(new Error(`git could not write to ${folder} (${fault}).`), { code: fault });
}

/** The output of a command that went well. */
export function outputOf({ code, output, complaint }: GitResult): string {
  if (code === 0) return output;
  if (code === "too_slow") throw new OutsideError("invalid", "That took too long. Ask for less, as with a path.");
  if (code === "too_large") throw new OutsideError("invalid", "The result is too large. Ask for less, as with a path.");
  if (complaint.includes("promisor remote")) {
    const advice = "Have git fetch them first, as `git diff BASE...HEAD` does, or use a full clone.";
    throw new OutsideError("invalid", `This partial clone lacks some files. ${advice}`);
  }
  throw new OutsideError("invalid", `git refused: ${complaint.replace(/^fatal: /, "").slice(0, 500)}`);
}

/** The setting that has git send a token to a remote. */
export function authorising(token: string): Record<string, string> {
  return { "http.extraHeader": `Authorization: Basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}` };
}

export const isFullSha = (text: string) => /^[\da-f]{40}$/i.test(text);

export function checkedSha(sha: string): string {
  if (isFullSha(sha)) return sha;
  throw new OutsideError("invalid", `${JSON.stringify(sha)} is not a full commit sha.`);
}
