import { homedir } from "node:os";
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

export const MIN_SECRET_LENGTH = 32;
export const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"] as const;
export interface Settings {
  host: string;
  port: number;
  /** The data folder, as an absolute path. */
  home: string;
  /** Has no slash at its end. */
  publicUrl?: string;
  databaseUrl?: string;
  redisUrl?: string;
  /** Its name, where it is one of several on a machine. */
  tenant?: string;
  /** Actor ids in lower case, such as `github:ada`. */
  admins: string[];
  apiToken?: string;
  statusAfterMs: number;
  secretKey?: string;
  logLevel: (typeof LOG_LEVELS)[number];
}

/** For a path, or several with commas between, that no shell has read. */
export const expandHome = (paths: string): string =>
  paths.replace(/(?<=^|,) *(?:~|\$HOME|\$\{HOME\})(?=\/|$)/g, () => homedir());
