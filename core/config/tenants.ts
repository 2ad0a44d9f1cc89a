import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { expandHome } from "./settings.ts";

/** It is also part of the name of a database, a host and a user. */
export const TENANT_NAME = /^[a-z](?:[a-z\d-]{0,22}[a-z\d])?$/;

const SHARED = "/var/lib/heddle-tenants";

/** It holds a folder for each tenant. */
export function tenantsFolder(): string {
  const given = process.env.HEDDLE_TENANTS?.trim();
  if (given) return resolve(expandHome(given));
  return process.getuid?.() === 0 || existsSync(SHARED) ? SHARED : join(homedir(), ".heddle-tenants");
}

export const envFileOf = (tenant: string): string => join(tenantsFolder(), tenant, ".env");

/** A browser sends a host's cookies to all of its ports, so on this machine each tenant goes by a name of its own. */
export const localOrigin = (url: string, tenant?: string): string =>
  tenant ? url.replace(/\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):/, `//${tenant}.localhost:`) : url;

/** For what tenants could find in one place: a browser's cookies, Redis's keys, a folder of backups. */
export const ownName = (tenant?: string): string => (tenant ? `heddle-${tenant}` : "heddle");
