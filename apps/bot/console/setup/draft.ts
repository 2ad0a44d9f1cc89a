import { z } from "zod";
import type { Call } from "../../../../workers/feature/operation.ts";
import { addedBy, fieldsOf } from "../../connections/catalogue.ts";
import type { Values } from "../../connections/stored.ts";

export const typedFields = z.object({
  /** A secret that is left blank is kept. */
  values: z.record(z.string(), z.string().trim().max(16_384)),
  /** Secrets to do without. */
  forget: z.array(z.string()).default([]),
});
export type Typed = z.infer<typeof typedFields>;

/** What would be stored of a connection's form, and all the settings as they would then be. */
export async function draftOf({ connections }: Call, name: string, { values: typed, forget }: Typed) {
  await connections.refresh();
  const { given, env } = connections;
  const before = connections.stateOf(name).values;
  const after = fieldsOf(name).flatMap(({ setting, isSecret }): [string, string][] => {
    const kept = forget.includes(setting) ? undefined : before[setting];
    const value = isSecret ? typed[setting] || kept : (typed[setting] ?? kept);
    return value ? [[setting, value]] : [];
  });
  const values: Values = addedBy(given, name, Object.fromEntries(after));
  connections.conceal(values);
  const own = Object.fromEntries(fieldsOf(name).map(({ setting }) => [setting, given[setting]]));
  return { values, env: { ...env, ...own, ...values } };
}
