import type { Environment } from "../../../core/config/settings.ts";
import { settingOn, type Which } from "../../../core/models/settings.ts";
import { CHANNELS } from "../channels/index.ts";
import type { Form } from "./form.ts";
import type { Values } from "./stored.ts";

/** What the console sets up, and stores under its name. */
export type Connection = Form & { name: string; title: string };

/** Its card lays the fields out itself. The strong model is on the shared server, and the fast one too unless it has its own. */
export const MODEL: Connection = {
  name: "model",
  title: "Model",
  description: "Choose a provider, paste its key, and pick from its models. A model must be able to call tools.",
  fields: {
    HEDDLE_STRONG_PROVIDER: { label: "Provider", isSwitch: true },
    OPENAI_BASE_URL: { label: "Server" },
    OPENAI_API_KEY: { label: "API key", isOptional: true, isKeyOf: "OPENAI_BASE_URL" },
    HEDDLE_STRONG_MODEL: { label: "Strong model", hint: "Reviews, researches and writes code", isSwitch: true },
    HEDDLE_STRONG_CONTEXT_TOKENS: { label: "Window" },
    HEDDLE_STRONG_MAX_OUTPUT_TOKENS: { label: "Output limit" },
    HEDDLE_FAST_PROVIDER: { label: "Fast model's provider", isSwitch: true },
    HEDDLE_FAST_BASE_URL: { label: "Fast model's server" },
    HEDDLE_FAST_API_KEY: { label: "Fast model's key", isOptional: true, isKeyOf: "HEDDLE_FAST_BASE_URL" },
    HEDDLE_FAST_MODEL: { label: "Fast model", hint: "Gives quick answers. Blank for the same", isSwitch: true },
    HEDDLE_FAST_CONTEXT_TOKENS: { label: "Window" },
    HEDDLE_FAST_MAX_OUTPUT_TOKENS: { label: "Output limit" },
  },
};

/** The first's form, under the second server's names. */
export const FALLBACK: Connection = {
  name: "fallback",
  title: "Second model server",
  description: "Takes over while the first is failing. The prompts of both tiers can go to it.",
  fields: Object.fromEntries(
    Object.entries(MODEL.fields).map(([setting, { isKeyOf, ...field }]) => [
      settingOn("fallback", setting),
      { ...field, isKeyOf: isKeyOf && settingOn("fallback", isKeyOf) },
    ]),
  ),
};

export const MODEL_FORMS = { first: MODEL, fallback: FALLBACK };

/** Which model server a connection is, if it is one. */
export const serverNamed = (name: string): Which | undefined =>
  (["first", "fallback"] as const).find((server) => MODEL_FORMS[server].name === name);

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

const CONNECTIONS = [MODEL, FALLBACK, ...CHANNEL_FORMS, SEARCH, SIGN_IN];

export const NAMES = CONNECTIONS.map(({ name }) => name);

const MODEL_SERVER = ["OPENAI_BASE_URL", "OPENAI_API_KEY", "HEDDLE_STRONG_API_KEY", "HEDDLE_FAST_API_KEY"];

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
  // A key from the environment goes only where the environment says, and so do prompts where it names a server.
  const server = serverNamed(name);
  const isPinned = server && MODEL_SERVER.some((setting) => has(settingOn(server, setting)));
  return settings.filter((setting) => has(setting) || (isPinned && /_(?:BASE_URL|PROVIDER)$/.test(setting)));
}

const bare = (address = "") => address.trim().replace(/\/+$/, "");

/** What stored values add to the environment, which wins. */
export function addedBy(given: Environment, name: string, values: Values): Values {
  const fixed = fixedBy(given, name);
  // A key must not outlast the address that it was saved with.
  const isMoved = (address = "") =>
    fixed.includes(address) && values[address] && bare(values[address]) !== bare(given[address]);
  const open = fieldsOf(name).flatMap(({ setting, isKeyOf }) =>
    fixed.includes(setting) || isMoved(isKeyOf) ? [] : setting,
  );
  return Object.fromEntries(Object.entries(values).filter(([setting]) => open.includes(setting)));
}
