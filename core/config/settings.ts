import { homedir } from "node:os";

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
  /** Actor ids in lower case, such as `github:ada`. */
  admins: string[];
  apiToken?: string;
  secretKey?: string;
  logLevel: (typeof LOG_LEVELS)[number];
}

/** For a path, or several with commas between, that no shell has read. */
export const expandHome = (paths: string): string =>
  paths.replace(/(?<=^|,) *(?:~|\$HOME|\$\{HOME\})(?=\/|$)/g, () => homedir());
