import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { readEnvFile } from "../../../core/config/env-file.ts";
import { expandHome, SettingError } from "../../../core/config/settings.ts";
import { envFileOf, TENANT_NAME, tenantsFolder } from "../../../core/config/tenants.ts";
import { PATHS } from "../settings.ts";

/** Of the operator's environment, only what is the machine's. A token or a DATABASE_URL there is some other Heddle's. */
const MACHINES =
  /^(?:PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LC_\w+|(?:COLOR)?TERM|(?:NO|FORCE)_COLOR|NODE_(?:OPTIONS|EXTRA_CA_CERTS)|(?:https?|all|no)_proxy|GIT_SSL_CA\w+|SSL_CERT_\w+|LOG_LEVEL|HEDDLE_TENANTS|HEDDLE_RUNNER_TOKEN)$/i;

export const listTenants = (): string[] =>
  existsSync(tenantsFolder()) ? readdirSync(tenantsFolder()).filter((name) => TENANT_NAME.test(name)) : [];

/** Makes this process that tenant's. The current folder stays, for the files that a command is given. */
export function enterTenant(given: string): void {
  const name = given.trim().toLowerCase();
  const known = listTenants();
  if (!known.includes(name)) {
    const others = known.length > 0 ? `It has: ${known.join(", ")}.` : "`heddle tenant create` makes one.";
    throw new SettingError(`${tenantsFolder()} has no tenant "${given}". ${others}`);
  }
  const file = envFileOf(name);
  const own = readEnvFile(file);
  // With no such settings it would fall back on the data of the operator's own Heddle.
  if (own.HEDDLE_TENANT !== name || !own.HEDDLE_HOME)
    throw new SettingError(
      `${file} must set HEDDLE_TENANT=${name} and HEDDLE_HOME, as \`heddle tenant create\` wrote it.`,
    );
  for (const setting of Object.keys(process.env)) if (!MACHINES.test(setting)) delete process.env[setting];
  Object.assign(process.env, own);
  const beside = (path: string) => {
    const found = resolve(dirname(file), expandHome(path.trim()));
    return statSync(found, { throwIfNoEntry: false }) ? found : path;
  };
  for (const setting of PATHS) if (own[setting]) process.env[setting] = own[setting].split(",").map(beside).join();
  process.env.HEDDLE_HOME = resolve(dirname(file), expandHome(own.HEDDLE_HOME));
}
