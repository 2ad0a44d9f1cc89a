import { createPrivateKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { z } from "zod";
import { type Environment, parseSettings, SettingError } from "../../../../core/config/settings.ts";

export type Settings = { appId: string; privateKey: string; webhookSecret?: string; apiUrl: string; webUrl: string };

export const settingsSchema = z.object({
  APP_ID: z
    .string()
    .regex(/^\d+$/, "must be the number shown as App ID on the GitHub App's settings page")
    .optional()
    .describe("The GitHub App's ID."),
  PRIVATE_KEY: z
    .string()
    .optional()
    .describe("The App's private key. It may be in base64, or on one line with `\\n` or spaces for its line breaks."),
  PRIVATE_KEY_PATH: z.string().optional().describe("The path of the App's `.pem` file, in place of `PRIVATE_KEY`."),
  WEBHOOK_SECRET: z
    .string()
    .optional()
    .describe("The App's webhook secret. Without it, Heddle polls and refuses every webhook."),
  GITHUB_API_URL: z
    .url({ protocol: /^https?$/, error: "must be a URL such as https://github.example.com/api/v3" })
    .default("https://api.github.com")
    .describe("GitHub's API. For an Enterprise Server it is `https://HOST/api/v3`."),
});

export function readSettings(env: Environment): Settings | undefined {
  const { APP_ID, PRIVATE_KEY, PRIVATE_KEY_PATH, WEBHOOK_SECRET } = parseSettings(settingsSchema, env);
  if (!(APP_ID ?? PRIVATE_KEY ?? PRIVATE_KEY_PATH ?? WEBHOOK_SECRET)) return undefined;
  if (!APP_ID) throw new SettingError("APP_ID is missing: set it to the App ID on the GitHub App's settings page");

  const privateKey = readKey(PRIVATE_KEY, PRIVATE_KEY_PATH);
  return { appId: APP_ID, privateKey, webhookSecret: WEBHOOK_SECRET, ...readUrls(env) };
}

export function readUrls(env: Environment): Pick<Settings, "apiUrl" | "webUrl"> {
  const apiUrl = parseSettings(settingsSchema.pick({ GITHUB_API_URL: true }), env).GITHUB_API_URL.replace(/\/+$/, "");
  const webUrl = apiUrl.endsWith("/api/v3") ? apiUrl.slice(0, -"/api/v3".length) : apiUrl.replace("://api.", "://");
  return { apiUrl, webUrl };
}

function readKey(pasted: string | undefined, path: string | undefined): string {
  if (pasted && path) throw new SettingError("PRIVATE_KEY and PRIVATE_KEY_PATH are both set: keep one");
  if (pasted) return parseKey("PRIVATE_KEY", pasted);
  if (path) return parseKey("PRIVATE_KEY_PATH", readKeyFile(path));
  throw new SettingError("PRIVATE_KEY is missing: set it to the App's private key, or PRIVATE_KEY_PATH to its file");
}

function readKeyFile(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    // The path is left out, in case it is the key itself in the wrong setting.
    const { code } = error as NodeJS.ErrnoException;
    throw new SettingError(`PRIVATE_KEY_PATH cannot be read (${code}): set it to the path of the App's .pem file`);
  }
}

/** Takes a PEM in quotes, in base64, or with its line breaks escaped, lost or turned into spaces. */
function parseKey(setting: string, given: string): string {
  const text = given.includes("-----") ? given : Buffer.from(given, "base64").toString();
  const [, label, body = ""] = text.match(/-----BEGIN ([A-Z ]+)-----(.*?)-----END/s) ?? [];
  try {
    const key = createPrivateKey(
      `-----BEGIN ${label}-----\n${body.replace(/\\+[nr]|\s/g, "")}\n-----END ${label}-----`,
    );
    if (key.asymmetricKeyType === "rsa") return key.export({ type: "pkcs8", format: "pem" }).toString();
  } catch {
    // OpenSSL's reason would tell the operator nothing.
  }
  throw new SettingError(
    `${setting} does not give a whole RSA private key: ` +
      "use the App's .pem file, from its BEGIN line to its END line (in .env, within double quotes)",
  );
}
