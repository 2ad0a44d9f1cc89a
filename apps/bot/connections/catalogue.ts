import type { Environment } from "../../../core/config/parse-settings.ts";
import type { Values } from "./stored.ts";

type Connection = {
  /** The settings that the console may store. */
  settings: string[];
  /** With one of these in the environment, the whole connection is the environment's. */
  switches: string[];
};

/** The GitHub, Slack and Telegram servers are not among them: a stored address could be sent any key. */
export const CONNECTIONS = {
  model: {
    settings: ["OPENAI_BASE_URL", "OPENAI_API_KEY", "HEDDLE_STRONG_MODEL", "HEDDLE_FAST_MODEL"],
    switches: ["HEDDLE_STRONG_MODEL", "HEDDLE_FAST_MODEL", "HEDDLE_STRONG_PROVIDER", "HEDDLE_FAST_PROVIDER"],
  },
  github: { settings: ["APP_ID", "PRIVATE_KEY", "WEBHOOK_SECRET"], switches: ["APP_ID"] },
  "sign-in": { settings: ["GITHUB_CLIENT_ID", "GITHUB_CLIENT_SECRET"], switches: ["GITHUB_CLIENT_ID"] },
  slack: { settings: ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET"], switches: ["SLACK_BOT_TOKEN"] },
  telegram: { settings: ["TELEGRAM_BOT_TOKEN"], switches: ["TELEGRAM_BOT_TOKEN"] },
} satisfies Record<string, Connection>;

export type ConnectionName = keyof typeof CONNECTIONS;

export const NAMES = Object.keys(CONNECTIONS) as ConnectionName[];

const MODEL_KEYS = ["OPENAI_API_KEY", "HEDDLE_STRONG_API_KEY", "HEDDLE_FAST_API_KEY"];

export const isSecret = (setting: string): boolean => /_(?:KEY|SECRET|TOKEN)$/.test(setting);

/** The settings of a connection that the environment decides, by giving them or by leaving them out. */
export function fixedBy(given: Environment, name: ConnectionName): string[] {
  const has = (setting: string) => Boolean(given[setting]?.trim());
  const { settings, switches } = CONNECTIONS[name];
  if (switches.some(has)) return settings;
  // A key from the environment goes only where the environment says.
  return settings.filter((setting) => has(setting) || (setting === "OPENAI_BASE_URL" && MODEL_KEYS.some(has)));
}

/** What stored values add to the environment, which wins. */
export function addedBy(given: Environment, name: ConnectionName, values: Values): Values {
  const open = CONNECTIONS[name].settings.filter((setting) => !fixedBy(given, name).includes(setting));
  return Object.fromEntries(Object.entries(values).filter(([setting]) => open.includes(setting)));
}
