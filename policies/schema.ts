import { z } from "zod";
import { budgetsSchema, priceSchema } from "./budgets.ts";
import { chatsSchema } from "./chats.ts";
import { type Fault, nearest, parseDocumentAs } from "./document.ts";
import { fetchSchema } from "./fetch.ts";
import { grantSchema } from "./grants.ts";
import { isMcpTool, mcpSchema } from "./mcp.ts";
import { museSchema } from "./muse.ts";
import { matchesName } from "./patterns.ts";
import { quietHoursSchema } from "./quiet-hours.ts";
import { policyReviewsSchema } from "./reviews.ts";
import { ruleSchema } from "./rules.ts";
import { runnersSchema } from "./runners.ts";
import { sensorsSchema } from "./sensors.ts";
import { spacesSchema } from "./spaces.ts";
import { trustSchema } from "./trust.ts";

const approvals = z.strictObject({
  expire_hours: z
    .number()
    .positive()
    .max(720)
    .default(24)
    .describe("Also how long each link of the chain may hold a doubt."),
  min_confidence: z
    .number()
    .min(0)
    .max(1)
    .default(0.7)
    .describe("A write that a Session is less sure of needs an Approval."),
  escalation: z
    .array(z.union([z.enum(["requester", "admins"]), z.strictObject({ role: z.string() })]))
    .default(["requester", "admins"])
    .describe("Who is asked, in turn, to rule on a doubt."),
});

const limits = z.strictObject({
  review_rounds: z.int().min(0).default(5).describe("Automatic reviews of one pull request."),
  coder_rounds: z.int().min(0).default(5).describe("Times that CI and reviews wake the coder of one pull request."),
  stranger_sessions_per_day: z.int().min(0).default(20).describe("In each repository or chat."),
  replies_per_ten_minutes: z.int().min(1).default(30).describe("In each Thread, but for admins' requests."),
});

const models = z.strictObject({
  fast: z.string().optional().describe("In place of HEDDLE_FAST_MODEL, on the same server."),
  strong: z.string().optional().describe("In place of HEDDLE_STRONG_MODEL, on the same server."),
  prices: z.record(z.string(), priceSchema).default({}),
});

const voice = z.strictObject({
  language: z.string().max(100).optional().describe("Default: the asker's."),
  tone: z.string().max(1000).optional(),
});

export const policySchema = z
  .strictObject({
    shadow: z.boolean().default(false).describe("Do the work and record its Effects, but send none."),
    rules: z.array(ruleSchema).max(500).describe("The first that matches an Event decides what becomes of it."),
    trust: trustSchema.prefault({}),
    spaces: spacesSchema.default({}),
    chats: chatsSchema.default([]),
    grants: z.array(grantSchema).max(1000).default([]),
    approvals: approvals.prefault({}),
    budgets: budgetsSchema.prefault({}),
    limits: limits.prefault({}),
    reviews: policyReviewsSchema.default({}),
    runners: runnersSchema.prefault({}),
    quiet_hours: quietHoursSchema.optional(),
    muse: museSchema.prefault({}),
    sensors: sensorsSchema.default({}),
    fetch: fetchSchema.prefault({}),
    mcp: mcpSchema.default({}),
    voice: voice.prefault({}),
    models: models.prefault({}),
  })
  .meta({ title: "Heddle's policy" });

export type Policy = z.infer<typeof policySchema>;

/** What a policy may name. */
export type Known = { roles: string[]; tools: string[] };

/** Throws a `DocumentError`. A stored policy is read without `known`, since a later version may have dropped a tool. */
export function parsePolicy(source: string, known?: Known): Policy {
  return parseDocumentAs(policySchema, source, (policy) => [
    ...doubledNames(policy),
    ...(known ? unknownNames(policy, known) : []),
  ]);
}

function doubledNames({ rules }: Policy): Fault[] {
  return rules.flatMap(({ name }, index) =>
    rules.findIndex((rule) => rule.name === name) < index
      ? { path: ["rules", index, "name"], message: `an earlier rule is named "${name}" too` }
      : [],
  );
}

function unknownNames({ rules, grants, approvals, reviews }: Policy, { roles, tools }: Known): Fault[] {
  const check = (path: Fault["path"], what: string, given: string[], among: string[]) =>
    given
      .filter((name) => !matchesName([name], among))
      .map((name) => ({ path, message: `there is no ${what} "${name}". Did you mean "${nearest(name, among)}"?` }));
  return [
    ...rules.flatMap(({ role }, index) => check(["rules", index, "role"], "Role", role ? [role] : [], roles)),
    ...grants.flatMap((grant, index) => [
      ...check(
        ["grants", index, "tools"],
        "tool",
        grant.tools.filter((name) => !isMcpTool(name)),
        tools,
      ),
      ...check(["grants", index, "role"], "Role", grant.role ?? [], roles),
    ]),
    ...(reviews.specialists ?? []).flatMap(({ role }, index) =>
      check(["reviews", "specialists", index, "role"], "Role", [role], roles),
    ),
    ...approvals.escalation.flatMap((link, index) =>
      check(["approvals", "escalation", index], "Role", typeof link === "string" ? [] : [link.role], roles),
    ),
  ];
}
