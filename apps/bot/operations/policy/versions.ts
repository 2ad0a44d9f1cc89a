import { z } from "zod";
import { jsonSchemaOf, SCHEMA_NAMES } from "../../../../core/config/json-schemas.ts";
import { presetOver, refuseSilentDrop } from "../../../../core/policy/keep.ts";
import { replay } from "../../../../core/policy/replay.ts";
import {
  checkPolicy,
  diffVersions,
  getPolicyVersion,
  listPolicyVersions,
  PRESETS,
  presetSource,
} from "../../../../core/policy/versions.ts";
import { rollBackPolicy, savePolicy } from "../../../../core/rights/save-policy.ts";
import { wholeNumber } from "../../../../workers/feature/input.ts";
import { action, query, type StoreCall } from "../../../../workers/feature/operation.ts";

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

const versionNumber = z
  .int()
  .min(0)
  .max(2 ** 31 - 1);

export const base = versionNumber
  .optional()
  .describe("The version that the edit began from. If another has come since, the answer is 409.");

export const inForce = (saved: { version: number; isExact?: boolean }, base?: number) =>
  `${saved.version === base ? "Nothing changed. " : ""}Version ${saved.version} is in force.` +
  (saved.isExact === false ? " It keeps today's admins and prices, which only an exact rollback changes." : "");

const saving = {
  returns: version,
  isVerbatim: true,
  says: (saved: { version: number }, edit: { base?: number }) => inForce(saved, edit.base),
};

export const policyVersions = {
  current: query(
    {
      api: { route: "GET /policy", scope: "read", summary: "Get the policy in force" },
      returns: version,
      isVerbatim: true,
    },
    ({ services }) => getPolicyVersion(services.store.db),
  ),
  version: query(
    {
      api: {
        route: "GET /policy/versions/:version",
        scope: "read",
        summary: "Get a version. Version 0 is the default policy",
      },
      input: z.object({ version: wholeNumber.optional() }),
      returns: version,
      isVerbatim: true,
    },
    ({ services }: StoreCall, input) => getPolicyVersion(services.store.db, input.version),
  ),
  versions: query(
    {
      api: { route: "GET /policy/versions", scope: "read", summary: "List saved versions, newest first" },
      returns: z.object({ versions: z.array(summary) }),
    },
    async ({ services }: StoreCall) => ({ versions: await listPolicyVersions(services.store.db) }),
  ),
  diff: query(
    {
      api: { route: "GET /policy/diff", scope: "read", summary: "Compare two versions" },
      input: z.object({
        from: wholeNumber.optional().describe("Default: the one before `to`."),
        to: wholeNumber.optional().describe("Default: the one in force."),
      }),
      returns: z.object({ diff: z.string().describe("A unified diff.") }),
    },
    async ({ services: { store } }: StoreCall, { from, to }) => {
      const later = await getPolicyVersion(store.db, to);
      return { diff: diffVersions(await getPolicyVersion(store.db, from ?? Math.max(later.version - 1, 0)), later) };
    },
  ),
  save: action(
    {
      api: { route: "PUT /policy", scope: "admin", summary: "Save the policy as a new version" },
      input: z.object({ source: z.string(), base, note: z.string().trim().max(10_000).optional() }),
      ...saving,
    },
    async ({ services, caller }, { note, ...edit }) => {
      await services.live.refresh();
      checkPolicy(services, edit.source);
      const latest = await getPolicyVersion(services.store.db);
      // One that has been overtaken is told that first.
      if ((edit.base ?? latest.version) === latest.version) refuseSilentDrop(edit.source, latest.source);
      return savePolicy(services, { ...edit, note: note || undefined, author: caller.actor });
    },
  ),
  rollBack: action(
    {
      api: {
        route: "POST /policy/rollback",
        scope: "admin",
        summary: "Save an earlier version's text as a new version",
      },
      input: z.object({
        version: versionNumber,
        base,
        exact: z.boolean().optional().describe("Take its admins and prices too. Default: today's stay."),
      }),
      ...saving,
      returns: version.extend({ isExact: z.boolean().describe("False where today's admins or prices were kept.") }),
    },
    ({ services, caller }, { version, ...how }) => rollBackPolicy(services, version, caller.actor, how),
  ),
  takePreset: action({ input: z.object({ name: z.enum(PRESETS) }) }, async ({ services, caller }, { name }) => {
    const { source, version: base } = await getPolicyVersion(services.store.db);
    const edit = { source: presetOver(presetSource(name), source), base, note: `The ${name} preset` };
    return savePolicy(services, { ...edit, author: caller.actor });
  }),
  replay: action(
    {
      api: {
        route: "POST /policy/test",
        scope: "admin",
        summary: "Check a draft and replay it over past Events, saving nothing",
      },
      input: z.object({
        source: z.string(),
        limit: z.int().min(0).max(1_000_000).default(10_000).describe("How many of the latest Events."),
        since: z.iso.datetime({ offset: true }).pipe(z.coerce.date<string>().min(0)).optional(),
      }),
      returns: replayed,
    },
    ({ services }, { source, ...span }) => replay(services.store.db, checkPolicy(services, source), span),
  ),
  presets: query(
    {
      api: { route: "GET /policy/presets", scope: "read", summary: "List the presets" },
      returns: z.object({ presets: z.array(z.object({ name: z.string(), source: z.string() })) }),
    },
    () => ({ presets: PRESETS.map((name) => ({ name, source: presetSource(name) })) }),
  ),
  schema: query(
    {
      api: {
        route: "GET /policy/schema",
        scope: "read",
        summary: "Get the JSON Schema of the policy, or of a repository's file",
      },
      input: z.object({ of: z.enum(SCHEMA_NAMES).default("policy") }),
      returns: z.record(z.string(), z.unknown()),
    },
    (_, { of }) => jsonSchemaOf(of),
  ),
};
