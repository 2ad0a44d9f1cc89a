import { z } from "zod";

// What a Runner and a server say to each other, as JSON over one WebSocket.

export const RUNNER_PATH = "/runners/v1";
export const MAX_PATCH_BYTES = 10 * 2 ** 20;
/** In the labels of the conflicts that a sync marks, which tells them from any that a repository means to have. */
export const CONFLICT_MARK = "^(<{7,}|>{7,}) sync:";
export const MAX_MESSAGE_BYTES = 32 * 2 ** 20;
export const PING_EVERY_MS = 5000;

/** Reasons for closing after which a Runner does not dial again. */
export const CLOSED = { refused: 4401, replaced: 4409 } as const;

/** Each becomes part of a path on the Runner. */
const name = z.string().regex(/^[\w-]{1,80}$/);
const sha = z.string().regex(/^[\da-f]{40}$/);

const action = z.discriminatedUnion("do", [
  z.object({ do: z.literal("run"), command: z.string() }),
  /** The server cuts the lines out, as it knows how many the model can take. */
  z.object({ do: z.literal("view"), path: z.string(), from: z.number().optional(), to: z.number().optional() }),
  z.object({ do: z.literal("search"), pattern: z.string(), path: z.string(), ignoreCase: z.boolean() }),
  z.object({ do: z.literal("write"), path: z.string(), content: z.string() }),
  z.object({ do: z.literal("edit"), path: z.string(), old: z.string(), new: z.string(), all: z.boolean() }),
  /** Carries the changes over to `onto`. Then it merges a commit, or copies the changes of `picks`. */
  z.object({
    do: z.literal("sync"),
    onto: sha,
    /** The head of the branch, where a merge is in hand and the changes are counted from what it merges. */
    tip: sha.optional(),
    merge: sha.optional(),
    picks: z.array(sha).optional(),
  }),
]);

const workspace = z.object({
  id: name,
  epoch: z.number(),
  folder: name.optional(),
  /** The token can only read, and only this repository. */
  repository: z.object({ key: name, url: z.url({ protocol: /^https?$/ }), token: z.string(), base: sha }).optional(),
  /** The checkpoint, in base 64. */
  patch: z.string(),
});

const terms = z.object({
  timeoutMs: z.number(),
  hosts: z.array(z.string()),
  setupHosts: z.array(z.string()),
  /** As the default branch declares it. */
  setup: z.string().optional(),
  requireSandbox: z.boolean(),
  /** Of a whole command. Where one is absent, the Runner takes its own default. */
  memoryMb: z.int().optional(),
  diskMb: z.int().optional(),
  processes: z.int().optional(),
});

/** A Job holds all that it takes, so any Runner can do it with nothing said before. */
const job = z.object({ type: z.literal("job"), id: name, action, workspace, terms, isLong: z.boolean() });

export const fromServer = z.discriminatedUnion("type", [
  job,
  z.object({ type: z.literal("welcome"), name: z.string() }),
  z.object({ type: z.literal("stop"), id: name }),
  /** Of a Job: its result is stored, or no longer wanted. Of a Workspace: delete its files. */
  z.object({ type: z.literal("forget"), id: name }),
]);

const checkpoint = z.union([
  /** `base` is the commit that the patch is for. */
  z.object({ tree: sha, patch: z.string(), base: sha.optional() }),
  z.object({ unsaved: z.string() }),
]);

const hello = z.object({
  type: z.literal("hello"),
  boot: name,
  /** Those that it is doing, or holds the result of. */
  jobs: z.array(name),
  folders: z.array(name),
  fault: z.string().optional(),
});

const progress = z.object({ type: z.literal("progress"), id: name, text: z.string() });

const result = z.object({
  type: z.literal("result"),
  id: name,
  text: z.string(),
  exitCode: z.int32().optional(),
  checkpoint: checkpoint.optional(),
});

export const fromRunner = z.discriminatedUnion("type", [hello, progress, result]);

export type Action = z.infer<typeof action>;
export type Sync = Action & { do: "sync" };
export type Order = z.infer<typeof job>;
export type Checkpoint = z.infer<typeof checkpoint>;
export type Hello = z.infer<typeof hello>;
export type Progress = z.infer<typeof progress>;
export type Result = z.infer<typeof result>;
export type FromServer = z.infer<typeof fromServer>;
export type FromRunner = z.infer<typeof fromRunner>;
