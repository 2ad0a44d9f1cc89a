import { parse } from "yaml";
import { z } from "zod";
import { editYaml } from "../../../../core/policy/edit.ts";
import { earlierOver, presetOver } from "../../../../core/policy/keep.ts";
import { editsSchema, mergeYaml } from "../../../../core/policy/merge.ts";
import {
  checkPolicy,
  diffVersions,
  getPolicyVersion,
  listPolicyVersions,
  PRESETS,
  presetSource,
} from "../../../../core/policy/versions.ts";
import { savePolicy } from "../../../../core/rights/save-policy.ts";
import type { Services } from "../../../../core/services.ts";
import { DocumentError, parseDocumentAs } from "../../../../policies/document.ts";
import { Refusal } from "../../../../policies/refusal.ts";
import { reviewSettings } from "../../../../policies/reviews.ts";
import { parsePolicy } from "../../../../policies/schema.ts";
import { wholeNumber } from "../../../../workers/feature/input.ts";
import { action, query } from "../../../../workers/feature/operation.ts";
import { inForce } from "./versions.ts";

const VERSIONS_SHOWN = 200;

const source = z.string();
const note = z.string().trim().max(500).optional();
const path = z
  .array(z.union([z.string().min(1).max(100), z.int().min(0)]))
  .min(1)
  .max(8);
const changes = z.array(z.object({ path, value: z.unknown().optional() })).max(50);

/** The faults that `read` finds in a document. */
export function problemsOf(read: () => unknown) {
  try {
    read();
    return [];
  } catch (error) {
    if (error instanceof DocumentError) return error.problems;
    throw error;
  }
}

function valuesIn(source: string) {
  try {
    return parseDocumentAs(z.record(z.string(), z.unknown()), source);
  } catch (error) {
    if (error instanceof DocumentError) return null;
    throw error;
  }
}

/** A text with its faults, and with its values for the forms wherever it is YAML at all. */
function readDraft(services: Services, source: string) {
  return { source, written: valuesIn(source), problems: problemsOf(() => checkPolicy(services, source)) };
}

export const policyEditor = {
  get: query({ isVerbatim: true }, async ({ services }) => {
    const latest = await getPolicyVersion(services.store.db);
    const defaults = parsePolicy("rules: []");
    return {
      ...latest,
      ...readDraft(services, latest.source),
      defaults: { ...defaults, reviews: reviewSettings(defaults.reviews) },
      roles: [...services.live.roles.keys()],
      tools: [...new Set(services.toolNames)].sort(),
      presets: PRESETS.map((name) => ({ name, purpose: /^# (.*)/.exec(presetSource(name))?.[1] })),
    };
  }),

  /** Applies a form's changes or a preset to a draft and checks it, saving nothing. */
  draft: action(
    { isVerbatim: true, input: z.object({ source, changes: changes.optional(), preset: z.enum(PRESETS).optional() }) },
    ({ services }, { source, changes, preset }) => {
      if (preset) return readDraft(services, presetOver(presetSource(preset), source));
      return readDraft(services, changes ? editYaml(source, changes) : source);
    },
  ),

  merge: action({ isVerbatim: true, input: editsSchema }, (_, edits) => ({ both: mergeYaml(edits) })),

  history: query(
    { isVerbatim: true, input: z.object({ version: wholeNumber.optional() }) },
    async ({ services: { store } }, input) => {
      const [saved, first, latest, chosen] = await Promise.all([
        listPolicyVersions(store.db),
        getPolicyVersion(store.db, 0),
        getPolicyVersion(store.db),
        getPolicyVersion(store.db, input.version),
      ]);
      const earlier = await getPolicyVersion(store.db, Math.max(chosen.version - 1, 0));
      const { source: _, ...shipped } = first;
      const restored = { ...chosen, source: earlierOver(chosen.source, latest.source) };
      return {
        versions: [...saved, shipped].filter(({ version }) => Math.abs(version - chosen.version) < VERSIONS_SHOWN),
        latest: latest.version,
        chosen,
        diff: chosen.version === 0 ? null : diffVersions(earlier, chosen),
        rollback: restored.source === latest.source ? null : diffVersions(latest, restored),
        exact:
          restored.source === chosen.source ? null : diffVersions({ ...restored, version: latest.version }, chosen),
      };
    },
  ),

  /** Saves a form's changes at once. Others' edits since `base` stand, unless they touched the same values. */
  change: action(
    { input: z.object({ changes, base: wholeNumber, note }) },
    async ({ services, caller }, { changes, base, note }) => {
      const { db } = services.store;
      const [seen, latest] = await Promise.all([getPolicyVersion(db, base), getPolicyVersion(db)]);
      const touched = ({ source }: { source: string }) => {
        const written: unknown = parse(source, { merge: true });
        return JSON.stringify(changes.map(({ path }) => path.reduce(valueIn, written)));
      };
      if (touched(seen) !== touched(latest))
        throw new Refusal("conflict", `This was changed meanwhile: ${latest.author} saved version ${latest.version}.`);
      const edit = { source: editYaml(latest.source, changes), base: latest.version, note, author: caller.actor };
      const problems = problemsOf(() => checkPolicy(services, edit.source));
      if (problems.length > 0) throw new Refusal("invalid", problems.map(({ message }) => message).join("\n"));
      return inForce(await savePolicy(services, edit), latest.version);
    },
  ),
};

const valueIn = (data: unknown, key: string | number) => (data as Record<string, unknown> | undefined)?.[key];
