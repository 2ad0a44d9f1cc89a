import { z } from "zod";
import { aheadSchema } from "./ahead.ts";
import { budgetsSchema, priceSchema } from "./budgets.ts";
import { chatsSchema } from "./chats.ts";
import { type Fault, parseDocumentAs } from "./document.ts";
import { fetchSchema } from "./fetch.ts";
import { grantSchema } from "./grants.ts";
import { linksSchema } from "./links.ts";
import { mcpSchema } from "./mcp.ts";
import { museSchema } from "./muse.ts";
import { quietHoursSchema } from "./quiet-hours.ts";
import { retentionSchema } from "./retention.ts";
import { policyReviewsSchema } from "./reviews.ts";
import { unknownTools, unmatched } from "./role.ts";
import { faultsOfTexts, ruleSchema } from "./rules.ts";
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
    .describe("How long an Approval stays open, and how long each link of the chain may hold a doubt."),
  min_confidence: z
    .number()
    .min(0)
    .max(1)
    .default(0.7)
    .describe("A write that a Session is less sure of needs an Approval."),
  escalation: z
    .array(
      z.union([
        z.enum(["requester", "admins"]),
        z.strictObject({ role: z.string().describe("A Role that is asked to rule.") }),
      ]),
    )
    .default(["requester", "admins"])
    .describe(
      "Who is asked, in turn, to rule on a doubt. Later Sessions there are shown the latest 20 rulings by people, and an admin can overrule one.",
    ),
});

const limits = z.strictObject({
  review_rounds: z.int().min(0).default(5).describe("The most automatic reviews of one pull request."),
  coder_rounds: z
    .int()
    .min(0)
    .default(5)
    .describe("How many times CI and reviews may wake the coder of one pull request."),
  requests_per_stranger_per_day: z
    .int()
    .min(0)
    .default(10)
    .describe("The most requests, commands and reviews that one stranger may have in a day."),
  stranger_sessions_per_day: z
    .int()
    .min(0)
    .default(20)
    .describe("The most Sessions that strangers may start in a day, in each repository or chat."),
  replies_per_ten_minutes: z
    .int()
    .min(1)
    .default(30)
    .describe(
      "The most replies in one Thread, as a backstop against loops. Strangers stop at half, replies to them count against nobody else, and admins are exempt.",
    ),
});

const models = z.strictObject({
  fast: z.string().optional().describe("A model to use in place of `HEDDLE_FAST_MODEL`, on the same server."),
  strong: z.string().optional().describe("A model to use in place of `HEDDLE_STRONG_MODEL`, on the same server."),
  prices: z
    .record(z.string(), priceSchema)
    .default({})
    .describe(
      "Prices, by the name of the model, in place of those that Heddle knows. A model with no price is counted only in tokens.",
    ),
});

const voice = z.strictObject({
  language: z.string().max(100).optional().describe("The language that Heddle writes in. Default: the asker's."),
  tone: z.string().max(1000).optional().describe("How it should sound, in your own words."),
});

export const policySchema = z
  .strictObject({
    shadow: z
      .boolean()
      .default(false)
      .describe(
        "Whether Heddle only records its Effects and sends none. It still does the work, model calls included.",
      ),
    rules: z
      .array(ruleSchema)
      .max(500)
      .describe(
        "The first rule that matches an Event decides what becomes of it. An Event that matches none is ignored.",
      ),
    trust: trustSchema.prefault({}).describe("Whose requests Heddle takes."),
    spaces: spacesSchema.default({}),
    chats: chatsSchema.default([]),
    grants: z
      .array(grantSchema)
      .max(1000)
      .default([])
      .describe(
        "Exceptions to what the gate allows. Any `deny` that fits a call wins. Otherwise the first grant that fits decides.",
      ),
    approvals: approvals.prefault({}).describe("When a person is asked, and who rules on doubts."),
    budgets: budgetsSchema.prefault({}).describe("Ceilings on what model calls may spend."),
    limits: limits.prefault({}).describe("Caps on how often Heddle acts."),
    reviews: policyReviewsSchema.default({}).describe("How pull requests are reviewed."),
    runners: runnersSchema.prefault({}).describe("Where commands run, and what they may reach."),
    quiet_hours: quietHoursSchema.optional(),
    muse: museSchema.prefault({}).describe("The muse, which reads conversations after they have gone quiet."),
    ahead: aheadSchema.prefault({}).describe("Fixes that Heddle tries in the sandbox before anyone asks."),
    sensors: sensorsSchema.default({}),
    fetch: fetchSchema
      .prefault({})
      .describe("The web pages that Sessions may read, besides those that trusted people link to."),
    links: linksSchema
      .prefault({})
      .describe("The sites that a model may link to, besides the addresses that it has read."),
    mcp: mcpSchema.default({}),
    retention: retentionSchema.prefault({}).describe("How long records are kept. `null` keeps them for ever."),
    voice: voice.prefault({}).describe("How Heddle writes."),
    models: models.prefault({}).describe("Which models are used, and what they cost."),
  })
  .meta({ title: "Heddle's policy" });

export type Policy = z.infer<typeof policySchema>;

/** What a policy may name. */
export type Known = { roles: string[]; tools: string[] };

/** Throws a `DocumentError`. A stored policy is read without `known`, since a later version may have dropped a tool. */
export function parsePolicy(source: string, known?: Known): Policy {
  const check = (policy: Policy) => [
    ...doubledNames(policy),
    ...faultsOfTexts(conditionsOf(policy), !known),
    ...(known ? unknownNames(policy, known) : []),
  ];
  return parseDocumentAs(policySchema, source, check, !known);
}

const conditionsOf = ({ rules, chats, ahead }: Policy) => [
  ...rules.map(({ when }, index) => ({ path: ["rules", index, "when"], when })),
  ...chats.flatMap(({ follow = [] }, chat) =>
    follow.map((when, index) => ({ path: ["chats", chat, "follow", index], when })),
  ),
  ...ahead.when.map((when, index) => ({ path: ["ahead", "when", index], when })),
];

function doubledNames({ rules }: Policy): Fault[] {
  return rules.flatMap(({ name }, index) =>
    rules.findIndex((rule) => rule.name === name) < index
      ? { path: ["rules", index, "name"], message: `an earlier rule is named "${name}" too` }
      : [],
  );
}

function unknownNames({ rules, grants, approvals, reviews, mcp }: Policy, { roles, tools }: Known): Fault[] {
  const checkRoles = (path: Fault["path"], given: string | string[] = []) =>
    unmatched("Role", path, [given].flat(), roles);
  return [
    ...rules.flatMap(({ role }, index) => checkRoles(["rules", index, "role"], role || [])),
    ...grants.flatMap((grant, index) => [
      ...unknownTools(["grants", index, "tools"], grant.tools, tools),
      ...checkRoles(["grants", index, "role"], grant.role),
    ]),
    ...(reviews.specialists ?? []).flatMap(({ role }, index) =>
      checkRoles(["reviews", "specialists", index, "role"], role),
    ),
    ...Object.entries(mcp).flatMap(([name, server]) => checkRoles(["mcp", name, "roles"], server.roles)),
    ...Object.entries(mcp).flatMap(([name, { tools }]) =>
      tools.length > 1 && tools.includes("*")
        ? {
            path: ["mcp", name, "tools"],
            message: '"*" offers every tool, so the others restrict nothing. Keep it or them',
          }
        : [],
    ),
    ...approvals.escalation.flatMap((link, index) =>
      typeof link === "string" ? [] : checkRoles(["approvals", "escalation", index], link.role),
    ),
  ];
}
