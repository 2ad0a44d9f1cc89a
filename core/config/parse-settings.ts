import type { z } from "zod";

export type Environment = Record<string, string | undefined>;

/** Stops the start. Its message names the setting and the fix, and is shown without a stack. */
export class SettingError extends Error {}

/** Each issue's message must read on from the setting's name. A blank setting counts as not set. */
export function parseSettings<Settings>(schema: z.ZodType<Settings>, env: Environment): Settings {
  const given = Object.entries(env).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : []));
  const parsed = schema.safeParse(Object.fromEntries(given));
  if (parsed.success) return parsed.data;
  throw new SettingError(parsed.error.issues.map(({ path, message }) => `${String(path[0])} ${message}`).join("\n"));
}
