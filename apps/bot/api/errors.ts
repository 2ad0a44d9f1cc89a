import type { Context } from "hono";
import { z } from "zod";
import type { Log } from "../../../core/logs/log.ts";
import { DocumentError } from "../../../policies/document.ts";
import { Refusal } from "../../../policies/refusal.ts";

const STATUSES = {
  invalid: 400,
  unauthorised: 401,
  forbidden: 403,
  not_found: 404,
  wrong_method: 405,
  conflict: 409,
  too_large: 413,
  too_many: 429,
  internal: 500,
} as const;

export const MAX_BODY_BYTES = 2 * 1024 * 1024;

export class TooLarge extends Error {}

export const errorSchema = z
  .object({
    error: z.object({
      code: z.string().describe(`One of ${Object.keys(STATUSES).join(", ")}.`),
      message: z.string(),
      problems: z
        .array(z.object({ line: z.int(), column: z.int(), message: z.string() }))
        .optional()
        .describe("Of a wrong policy or SKILL.md."),
    }),
  })
  .meta({ id: "Error" });

export const fail = (http: Context, code: keyof typeof STATUSES, message: string, more?: object): Response =>
  http.json({ error: { code, message, ...more } }, STATUSES[code]);

export function answerError(err: Error, http: Context, log: Log): Response {
  if (err instanceof TooLarge) return fail(http, "too_large", "A body may take 2 MiB.");
  if (err instanceof DocumentError) return fail(http, err.kind, err.message, { problems: err.problems });
  if (err instanceof Refusal) return fail(http, err.kind, err.message);
  log.error({ err, route: `${http.req.method} ${http.req.path}` }, "An API request failed");
  return fail(http, "internal", "Something went wrong. See the server's log.");
}
