import type { RequestError } from "octokit";
import {
  neverConnected,
  OutsideError,
  type OutsideErrorKind,
  rateLimited,
} from "../../../../core/errors/outside-error.ts";

const DEFAULT_WAIT_MS = 60_000;
const MAX_REASON_LENGTH = 300;
const REFUSALS: Record<number, OutsideErrorKind> = {
  401: "authentication",
  403: "permission",
  404: "not_found",
  410: "not_found",
};

/** The App may not do this. GitHub's REST API says which permissions it takes, and GraphQL does not. */
export class NotGranted extends OutsideError {
  constructor(
    message: string,
    readonly needed?: Record<string, string>,
  ) {
    super("permission", message);
  }
}

export const isKind = (error: unknown, ...kinds: OutsideErrorKind[]): error is OutsideError =>
  error instanceof OutsideError && kinds.includes(error.kind);

/** For `catch`: failures of these kinds become undefined. */
export const ignoring =
  (...kinds: OutsideErrorKind[]) =>
  (error: unknown): undefined => {
    if (!isKind(error, ...kinds)) throw error;
  };

/** Probot and Octokit may each bring their own `RequestError` class, so it is known by its shape. */
export function translate(error: unknown): OutsideError {
  if (error instanceof OutsideError) return error;
  const { response, message } = error as RequestError;
  const reason = message.replace(/ - https:\S+$/, "").slice(0, MAX_REASON_LENGTH);
  if (!response) {
    return neverConnected(error)
      ? new OutsideError("unreachable", `GitHub could not be reached: ${reason}`)
      : new OutsideError("no_answer", `GitHub did not answer: ${reason}`);
  }

  const { status, headers } = response;
  if (status >= 500 || status === 408) return new OutsideError("no_answer", `GitHub failed with status ${status}`);
  const isSpent = headers["x-ratelimit-remaining"] === "0";
  // A secondary limit may be told apart from other refusals only by its words.
  const isLimited =
    status === 429 ||
    (status === 403 && (isSpent || "retry-after" in headers || /rate limit|abuse detection/i.test(reason))) ||
    (status === 422 && reason.includes("submitted too quickly"));
  if (!isLimited) {
    const refusal = `GitHub refused (${status}): ${reason}`;
    if (!reason.includes("not accessible by")) return new OutsideError(REFUSALS[status] ?? "invalid", refusal);
    // This header comes with refusals of every kind. Any one of its sets will do.
    const [set] = String(headers["x-accepted-github-permissions"] ?? "").split(";");
    if (!set) return new NotGranted(refusal);
    const needed = Array.from(set.matchAll(/(\w+)=(\w+)/g), ([, name = "", level = ""]) => [name, level] as const);
    return new NotGranted(`${refusal}. It needs the permission ${set}`, Object.fromEntries(needed));
  }

  const nowMs = Date.parse(headers.date ?? "") || Date.now();
  const resetMs = isSpent ? Number(headers["x-ratelimit-reset"]) * 1000 - nowMs : 0;
  const waitMs = Number(headers["retry-after"]) * 1000 || resetMs || DEFAULT_WAIT_MS;
  return rateLimited("GitHub", Math.max(waitMs, 1000));
}
