import { z } from "zod";
import { jsonSchemaOf, SCHEMA_NAMES } from "../../../core/config/json-schemas.ts";
import { replay } from "../../../core/policy/replay.ts";
import {
  checkPolicy,
  diffVersions,
  getPolicyVersion,
  listPolicyVersions,
  PRESETS,
  presetSource,
} from "../../../core/policy/versions.ts";
import { rollBackPolicy, savePolicy } from "../../../core/rights/save-policy.ts";
import { wholeNumber } from "../../../workers/feature/input.ts";
import { route } from "./route.ts";

const summary = z.object({ version: z.int(), author: z.string(), note: z.string().nullable(), createdAt: z.date() });
const version = summary.extend({ source: z.string().describe("YAML.") });
const verdict = z.object({ outcome: z.string(), rule: z.string() });
const example = z.object({ id: z.string(), url: z.string().nullable(), text: z.string() });

const replayed = z.object({
  events: z.int(),
  changed: z.int(),
  trustUnknown: z.int().describe("Events whose author was never looked up, and who is taken as a stranger."),
  changes: z.array(z.object({ from: verdict, to: verdict, count: z.int(), examples: z.array(example) })),
});

export const base = z
  .int32()
  .min(0)
  .optional()
  .describe("The version that the edit began from. If another has come since, the answer is 409.");

export const policyRoutes = [
  route(
    "GET /policy",
    { scope: "read", summary: "Get the policy in force", returns: version, isVerbatim: true },
    ({ services }) => getPolicyVersion(services.store.db),
  ),
  route(
    "PUT /policy",
    {
      scope: "admin",
      summary: "Save the policy as a new version",
      body: z.strictObject({ source: z.string(), base, note: z.string().max(500).optional() }),
      returns: version,
      isVerbatim: true,
    },
    ({ services, caller, body }) => savePolicy(services, { ...body, author: caller.actor }),
  ),
  route(
    "GET /policy/versions",
    { scope: "read", summary: "List saved versions, newest first", returns: z.object({ versions: z.array(summary) }) },
    async ({ services }) => ({ versions: await listPolicyVersions(services.store.db) }),
  ),
  route(
    "GET /policy/versions/:version",
    {
      scope: "read",
      summary: "Get a version. Version 0 is the default policy",
      params: z.object({ version: wholeNumber }),
      returns: version,
      isVerbatim: true,
    },
    ({ services, params }) => getPolicyVersion(services.store.db, params.version),
  ),
  route(
    "GET /policy/diff",
    {
      scope: "read",
      summary: "Compare two versions",
      query: z.strictObject({ from: wholeNumber, to: wholeNumber.optional().describe("Default: the one in force.") }),
      returns: z.object({ diff: z.string().describe("A unified diff.") }),
    },
    async ({ services: { store }, query }) => ({
      diff: diffVersions(await getPolicyVersion(store.db, query.from), await getPolicyVersion(store.db, query.to)),
    }),
  ),
  route(
    "POST /policy/rollback",
    {
      scope: "admin",
      summary: "Save an earlier version's text as a new version",
      body: z.strictObject({ version: z.int32().min(0) }),
      returns: version,
      isVerbatim: true,
    },
    ({ services, caller, body }) => rollBackPolicy(services, body.version, caller.actor),
  ),
  route(
    "POST /policy/test",
    {
      scope: "admin",
      summary: "Check a draft and replay it over past Events, saving nothing",
      body: z.strictObject({
        source: z.string(),
        limit: z.int().min(0).max(1_000_000).default(10_000).describe("How many of the latest Events."),
        since: z.iso.datetime({ offset: true }).pipe(z.coerce.date<string>().min(0)).optional(),
      }),
      returns: replayed,
    },
    ({ services, body }) => replay(services.store.db, checkPolicy(services, body.source), body),
  ),
  route(
    "GET /policy/presets",
    {
      scope: "read",
      summary: "List the presets",
      returns: z.object({ presets: z.array(z.object({ name: z.string(), source: z.string() })) }),
    },
    async () => ({ presets: PRESETS.map((name) => ({ name, source: presetSource(name) })) }),
  ),
  route(
    "GET /policy/schema",
    {
      scope: "read",
      summary: "Get the JSON Schema of the policy, or of a repository's file",
      query: z.strictObject({ of: z.enum(SCHEMA_NAMES).default("policy") }),
      returns: z.record(z.string(), z.unknown()),
    },
    async ({ query }) => jsonSchemaOf(query.of),
  ),
];
