import { isIP } from "node:net";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { z } from "zod";
import { readEnvFile } from "../../core/config/env-file.ts";
import {
  type Environment,
  expandHome,
  LOG_LEVELS,
  MIN_SECRET_LENGTH,
  parseSettings,
  type Settings,
} from "../../core/config/settings.ts";
import { TENANT_NAME } from "../../core/config/tenants.ts";
import { SECOND_MS } from "../../core/time.ts";
import { ACCOUNT_EXAMPLES, ACCOUNT_KINDS, actorIn, listed } from "./channels/accounts.ts";
import { CHANNEL_FILES } from "./channels/index.ts";

const MIN_TOKEN_LENGTH = 16;
const STATUS_AFTER = "must be a number from 2 to 3600.";

/** As root, PostgreSQL runs as another user, who cannot reach into root's own folder. */
const defaultHome = () => (process.getuid?.() === 0 ? "/var/lib/heddle" : join(homedir(), ".heddle"));

/** Besides `HEDDLE_HOME`, the settings that name files. */
export const PATHS = [...CHANNEL_FILES, "HEDDLE_MCP_CONFIG", "HEDDLE_PLUGINS"];

/** These messages never quote the value, which may hold a password. */
const url = (scheme: RegExp, example: string) =>
  z
    .string()
    // A URL that names a Unix socket in its query may have a user and no host, which only `URL` minds.
    .refine((value) => scheme.test(value) && URL.canParse(value.replace("@/", "@localhost/")), {
      error: `must be a URL such as ${example}. In a password, write # as %23, / as %2F and ? as %3F.`,
    });

const admin = z.string().transform((given, { issues }) => {
  const actor = given.includes(":") && actorIn(given);
  if (actor) return actor;
  const kinds = listed(
    ACCOUNT_KINDS.map((kind) => `${kind}s`),
    "and",
  );
  const message = `cannot hold "${given}". List ${kinds}, such as ${ACCOUNT_EXAMPLES.join()}.`;
  issues.push({ code: "custom", input: given, message });
  return z.NEVER;
});

export const settingsSchema = z.object({
  HOST: z
    .string()
    .refine((host) => isIP(host) !== 0 || z.hostname().safeParse(host).success, {
      error: "must be an address with no scheme or port: 127.0.0.1 for this machine alone, or 0.0.0.0 for all.",
    })
    .default("127.0.0.1")
    .describe("The address to listen on. `0.0.0.0` opens Heddle to other machines."),
  PORT: z
    .string()
    .refine((port) => /^\d+$/.test(port) && Number(port) <= 65_535, "must be a number up to 65535, such as 3000.")
    .transform(Number)
    .default(3000)
    .describe("The port to listen on. `0` takes any free one."),
  HEDDLE_HOME: z
    .string()
    .transform((path) => resolve(expandHome(path)))
    .default(defaultHome)
    .describe("The data folder, which is made if it is missing. Default: `~/.heddle`, or as root `/var/lib/heddle`."),
  HEDDLE_PUBLIC_URL: z
    .string()
    .refine((value) => /^https?:\/\/[^\s?#@]+$/i.test(value) && URL.canParse(value), {
      error: "must be a URL with no query or password, such as https://heddle.example.com.",
    })
    .transform((value) => value.replace(/\/+$/, ""))
    .optional()
    .describe("Where others reach this server, such as `https://heddle.example.com`."),
  DATABASE_URL: url(/^postgres(?:ql)?:\/\//, "postgresql://user:password@host:5432/heddle")
    .optional()
    .describe("An outside PostgreSQL. Default: a private one."),
  REDIS_URL: url(/^rediss?:\/\//, "redis://host:6379")
    .optional()
    .describe("A Redis for the queues. Default: queues in PostgreSQL."),
  HEDDLE_TENANT: z
    .string()
    .regex(TENANT_NAME, "must be a tenant's name, as `heddle tenant create` was given it.")
    .optional()
    .describe("The [tenant](tenants.md) that this is. In the environment, it does what `--tenant` does."),
  HEDDLE_TENANTS: z
    .string()
    .optional()
    .describe(
      "The tenants' folder, read from the environment only. Default: `/var/lib/heddle-tenants` as root or if it is there, or else `~/.heddle-tenants`.",
    ),
  HEDDLE_ADMINS: z
    .string()
    .toLowerCase()
    .transform((list): string[] => list.match(/[^\s,;]+/g) ?? [])
    .pipe(z.array(admin))
    .default([])
    .describe(`Admins, by ${listed(ACCOUNT_KINDS, "or")}: \`${ACCOUNT_EXAMPLES.join()}\`. Default: none.`),
  HEDDLE_API_TOKEN: z
    .string()
    .refine((token) => token.length >= MIN_TOKEN_LENGTH && /^[!-~]+$/.test(token), {
      error: `must be ${MIN_TOKEN_LENGTH} or more ASCII characters with no spaces. Make one with: openssl rand -hex 32`,
    })
    .optional()
    .describe("An admin's bearer token for the API, of 16 characters or more."),
  HEDDLE_SECRET_KEY: z
    .string()
    .min(MIN_SECRET_LENGTH, `must be ${MIN_SECRET_LENGTH} or more characters. Make one with: openssl rand -hex 32`)
    .optional()
    .describe("The server's secret, of 32 characters or more. Default: the text of `secret.key`."),
  HEDDLE_STATUS_AFTER_SECONDS: z.coerce
    .number(STATUS_AFTER)
    .min(2, STATUS_AFTER)
    .max(3600, STATUS_AFTER)
    .default(2)
    .describe("How long work goes on before it shows a status, from 2 to 3600."),
  LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(", ")}.`))
    .default("info")
    .describe("`trace`, `debug`, `info`, `warn`, `error`, `fatal` or `silent`."),
});

/** The process's environment, over the `.env` of the current folder. */
export function loadEnvironment(): Environment {
  const env = { ...readEnvFile(), ...process.env };
  for (const name of PATHS) if (env[name]) env[name] = expandHome(env[name]);
  return env;
}

export function readSettings(env: Environment): Settings {
  const given = parseSettings(settingsSchema, env);
  return {
    host: given.HOST,
    port: given.PORT,
    home: given.HEDDLE_HOME,
    publicUrl: given.HEDDLE_PUBLIC_URL,
    databaseUrl: given.DATABASE_URL,
    redisUrl: given.REDIS_URL,
    tenant: given.HEDDLE_TENANT,
    admins: given.HEDDLE_ADMINS,
    apiToken: given.HEDDLE_API_TOKEN,
    secretKey: given.HEDDLE_SECRET_KEY,
    statusAfterMs: given.HEDDLE_STATUS_AFTER_SECONDS * SECOND_MS,
    logLevel: given.LOG_LEVEL,
  };
}
