import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { packagePath } from "../../../../core/package-path.ts";
import { editYaml } from "../../../../core/policy/edit.ts";
import { decidedByPresets, presetOver } from "../../../../core/policy/keep.ts";
import { getPolicyVersion, PRESETS, presetSource } from "../../../../core/policy/versions.ts";
import { savePolicy } from "../../../../core/rights/save-policy.ts";
import { Refusal } from "../../../../policies/refusal.ts";
import { parsePolicy } from "../../../../policies/schema.ts";
import { action } from "../../../../workers/feature/operation.ts";
import { parseActor } from "../../channels/accounts.ts";

const STARTS = ["default", ...PRESETS] as const;

const sourceOf = (name: (typeof STARTS)[number]) =>
  name === "default" ? readFileSync(packagePath("policies/default.yml"), "utf8") : presetSource(name);

/** `own` stands for a policy that is no preset. */
export function startingPoint({ source, version }: { source: string; version: number }) {
  const policy = parsePolicy(source);
  const same = STARTS.find((name) => isDeepStrictEqual(decidedByPresets(sourceOf(name)), decidedByPresets(source)));
  return { preset: same ?? ("own" as const), admins: policy.trust.admins, shadow: policy.shadow, version };
}

/** What is left out stays as it is. */
const choice = z.object({
  preset: z.enum([...STARTS, "own"]).optional(),
  admins: z.string().max(2000).optional(),
  shadow: z.boolean().optional(),
  base: z.int().min(0),
});

export const choose = action({ needs: "admin", input: choice }, async ({ services, caller }, given) => {
  const { db } = services.store;
  const [seen, latest] = await Promise.all([getPolicyVersion(db, given.base), getPolicyVersion(db)]);
  const now = startingPoint(latest);
  const { preset = now.preset, shadow = now.shadow } = given;
  const admins = given.admins === undefined ? now.admins : readAdmins(given.admins);
  const isKept = preset === "own" || preset === now.preset;
  const isSameAdmins = isDeepStrictEqual(admins, now.admins);

  // Another's save is in the way only if this one would undo some of it.
  const undoesAdmins = !isSameAdmins && !isDeepStrictEqual(parsePolicy(seen.source).trust.admins, now.admins);
  const undoesRules = !isKept && !isDeepStrictEqual(decidedByPresets(seen.source), decidedByPresets(latest.source));
  if (undoesAdmins || undoesRules) {
    const what = undoesAdmins
      ? `made the admins ${now.admins.join(", ") || "nobody"}`
      : "changed what a preset replaces";
    throw new Refusal("conflict", `Meanwhile ${latest.author} has ${what}. Save again to put yours in its place.`);
  }

  const source = editYaml(isKept ? latest.source : presetOver(sourceOf(preset), latest.source), [
    ...(isSameAdmins ? [] : [{ path: ["trust", "admins"], value: admins }]),
    ...(shadow === now.shadow ? [] : [{ path: ["shadow"], value: shadow || undefined }]),
  ]);
  const note = isKept ? "Setup" : `The ${preset} preset`;
  await savePolicy(services, { source, base: latest.version, author: caller.actor, note });
  return shadow ? "Saved. Heddle is in shadow mode, and sends nothing." : "Saved.";
});

const readAdmins = (typed: string) => [...new Set((typed.match(/[^\s,;]+/g) ?? []).map(parseActor))];
