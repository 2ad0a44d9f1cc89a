import type { Environment } from "../../../core/config/settings.ts";
import { CHANNELS } from "../channels/index.ts";
import type { Form } from "./form.ts";
import type { Values } from "./stored.ts";

/** What the console sets up, and stores under its name. */
export type Connection = Form & { name: string; title: string };

export const MODEL: Connection = {
  name: "model",
  title: "Model",
  description: "OpenAI, or any server that speaks its API. The model must be able to call tools.",
  fields: {
    OPENAI_BASE_URL: { label: "Server", hint: "Blank for OpenAI", example: "http://localhost:11434/v1" },
    OPENAI_API_KEY: { label: "API key", hint: "A local server may need none", isOptional: true },
    HEDDLE_STRONG_MODEL: { label: "Strong model", hint: "Reviews, researches and writes code", isSwitch: true },
    HEDDLE_FAST_MODEL: { label: "Fast model", hint: "Answers at the front desk. Blank for the same", isSwitch: true },
  },
};

export const SIGN_IN: Connection = {
  name: "sign-in",
  title: "GitHub sign-in",
  description: "Lets people who have a level sign in to this console with GitHub.",
  fields: {
    GITHUB_CLIENT_ID: { label: "Client ID", isSwitch: true },
    GITHUB_CLIENT_SECRET: { label: "Client secret" },
  },
  steps: (address) =>
    `On the App's settings page, generate a client secret, and add the callback URL \`${address}/api/auth/callback/github\`.`,
};

export const SEARCH: Connection = {
  name: "search",
  title: "Web search",
  description: "Lets Heddle look things up. Its queries go to the one service that you give here.",
  fields: {
    SEARXNG_URL: {
      label: "SearXNG server",
      hint: "It must have json under search.formats in its settings.yml",
      example: "http://localhost:8888",
      isSwitch: true,
    },
    BRAVE_API_KEY: { label: "Brave Search API key", hint: "In place of SearXNG", isOptional: true, isSwitch: true },
  },
};

export const CHANNEL_FORMS = CHANNELS.flatMap(({ name, title, form }) => (form ? { name, title, ...form } : []));

const CONNECTIONS = [MODEL, ...CHANNEL_FORMS, SEARCH, SIGN_IN];

export const NAMES = CONNECTIONS.map(({ name }) => name);

const PROVIDERS = ["HEDDLE_STRONG_PROVIDER", "HEDDLE_FAST_PROVIDER"];
const MODEL_KEYS = ["OPENAI_API_KEY", "HEDDLE_STRONG_API_KEY", "HEDDLE_FAST_API_KEY"];

export const fieldsOf = (name: string) =>
  Object.entries(CONNECTIONS.find((each) => each.name === name)?.fields ?? {}).map(([setting, field]) => ({
    setting,
    isSecret: /_(?:KEY|SECRET|TOKEN)$/.test(setting),
    ...field,
  }));

/** The settings of a connection that the environment decides, by giving them or by leaving them out. */
export function fixedBy(given: Environment, name: string): string[] {
  const has = (setting: string) => Boolean(given[setting]?.trim());
  const fields = fieldsOf(name);
  const settings = fields.map(({ setting }) => setting);
  if (fields.some(({ setting, isSwitch }) => isSwitch && has(setting))) return settings;
  if (name === MODEL.name && PROVIDERS.some(has)) return settings;
  // A key from the environment goes only where the environment says.
  return settings.filter((setting) => has(setting) || (setting === "OPENAI_BASE_URL" && MODEL_KEYS.some(has)));
}

/** What stored values add to the environment, which wins. */
export function addedBy(given: Environment, name: string, values: Values): Values {
  const fixed = fixedBy(given, name);
  const open = fieldsOf(name).flatMap(({ setting }) => (fixed.includes(setting) ? [] : setting));
  return Object.fromEntries(Object.entries(values).filter(([setting]) => open.includes(setting)));
}
