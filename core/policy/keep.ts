import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { parseDocumentAs } from "../../policies/document.ts";
import { Refusal } from "../../policies/refusal.ts";
import { editYaml } from "./edit.ts";

// What stays of a policy when a whole other text takes its place.

const written = z.looseObject({
  trust: z.looseObject({ admins: z.array(z.string()).optional() }).default({}),
  models: z.looseObject({ prices: z.record(z.string(), z.unknown()).optional() }).default({}),
});

const read = (source: string) => parseDocumentAs(written, source, undefined, true);

/** With `trust.members`, all that presets decide. */
const OF_PRESETS = ["rules", "spaces", "grants", "budgets", "limits"];

export function decidedByPresets(source: string): unknown[] {
  const values = read(source);
  return [values.trust.members, ...OF_PRESETS.map((key) => values[key])];
}

/** A preset's text, with every value of this policy that presets have no say in. */
export function presetOver(preset: string, source: string): string {
  const { trust, models, ...sections } = read(source);
  const { members: _, ...people } = trust;
  return editYaml(preset, [
    ...Object.entries(people).map(([key, value]) => ({ path: ["trust", key], value })),
    ...Object.entries(models).map(([key, value]) => ({ path: ["models", key], value })),
    ...Object.entries(sections).flatMap(([key, value]) => (OF_PRESETS.includes(key) ? [] : { path: [key], value })),
  ]);
}

/** An earlier text with today's admins, and with the price of each model that has been given one since. */
export function earlierOver(earlier: string, source: string): string {
  const [then, now] = [read(earlier), read(source)];
  const { admins = [] } = now.trust;
  const changes = [
    ...(isDeepStrictEqual(then.trust.admins ?? [], admins) ? [] : [{ path: ["trust", "admins"], value: admins }]),
    ...Object.entries(now.models.prices ?? {}).flatMap(([model, value]) =>
      then.models.prices?.[model] ? [] : { path: ["models", "prices", model], value },
    ),
  ];
  return changes.length > 0 ? editYaml(earlier, changes) : earlier;
}

/** A text that says nothing of admins or prices, as a preset's does, has not asked to drop them. */
export function refuseSilentDrop(source: string, inForce: string): void {
  const [next, now] = [read(source), read(inForce)];
  const drops = [
    { names: next.trust.admins ? [] : (now.trust.admins ?? []), what: "admins", key: "trust.admins", none: "[]" },
    {
      names: next.models.prices ? [] : Object.keys(now.models.prices ?? {}),
      what: "prices of",
      key: "models.prices",
      none: "{}",
    },
  ].filter(({ names }) => names.length > 0);
  const faults = drops.map(
    ({ names, what, key, none }) =>
      `This has no ${key}, so it would drop the ${what} ${names.join(", ")}. Copy that in, or write it as ${none} if you mean to.`,
  );
  if (faults.length > 0) throw new Refusal("invalid", faults.join("\n"));
}
