import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { packagePath } from "../../../../core/package-path.ts";
import { editYaml } from "../../../../core/policy/edit.ts";
import { getPolicyVersion, PRESETS, presetSource } from "../../../../core/policy/versions.ts";
import { savePolicy } from "../../../../core/rights/save-policy.ts";
import { type Policy, parsePolicy } from "../../../../policies/schema.ts";
import { action, type Call } from "../../../../workers/feature/operation.ts";
import { parseActor } from "../../channels/accounts.ts";

const STARTS = ["default", ...PRESETS] as const;

const sourceOf = (name: (typeof STARTS)[number]) =>
  name === "default" ? readFileSync(packagePath("policies/default.yml"), "utf8") : presetSource(name);

const butForChoices = (policy: Policy) => ({ ...policy, shadow: false, trust: { ...policy.trust, admins: [] } });

/** `own` stands for a policy that is no preset. */
export function startingPoint({ services: { live } }: Call) {
  const { policy, policyVersion } = live;
  const same = STARTS.find((name) =>
    isDeepStrictEqual(butForChoices(parsePolicy(sourceOf(name))), butForChoices(policy)),
  );
  return {
    preset: same ?? ("own" as const),
    admins: policy.trust.admins,
    shadow: policy.shadow,
    version: policyVersion,
  };
}

const choice = z.object({
  preset: z.enum([...STARTS, "own"]),
  admins: z.string().max(2000),
  shadow: z.stringbool().default(false),
  base: z.int().min(0),
});

export const choose = action({ needs: "admin", input: choice }, async (call, { preset, shadow, base, ...given }) => {
  const { services, caller } = call;
  const admins = [...new Set((given.admins.match(/[^\s,;]+/g) ?? []).map(parseActor))];
  const isKept = preset === "own" || preset === startingPoint(call).preset;
  const start = isKept ? (await getPolicyVersion(services.store.db)).source : sourceOf(preset);
  const source = editYaml(start, [
    { path: ["trust", "admins"], value: admins.length > 0 ? admins : undefined },
    { path: ["shadow"], value: shadow || undefined },
  ]);
  await savePolicy(services, { source, base, author: caller.actor, note: isKept ? "Setup" : `The ${preset} preset` });
  return shadow ? "Saved. Heddle is in shadow mode, and sends nothing." : "Saved.";
});
