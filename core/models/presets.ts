import type { Quirk } from "./mending/quirks.ts";

export const API_NAMES = ["chat", "responses", "messages"] as const;
export type ApiName = (typeof API_NAMES)[number];

/** All that Heddle knows of one provider. */
export type Preset = {
  name: string;
  title: string;
  /** Its usual address. Absent where only the admin knows it. */
  baseUrl?: string;
  /** The hosts that are known to be its own, with their port. */
  hosts?: RegExp;
  /** Added to an address that has no path. */
  path?: string;
  api: ApiName;
  needsKey: boolean;
  /** It runs on the admin's own machines, so its usual address is a guess. */
  isLocal?: boolean;
  /** Its name in the catalogue of prices. */
  catalogue?: string;
  /** Its list of models holds no figures. */
  tellsNothing?: boolean;
  /** Where its list of models is, from the base URL, if not at `models`. */
  listAt?: string;
  /** Its list has each model's price by the token, and says which can call tools. */
  listsPrices?: boolean;
  /** What to tell the admin, where its list is no help in choosing a model. */
  insteadOfList?: string;
  /** It makes no embeddings, and hears no voice notes. */
  onlyConverses?: boolean;
  /** How its list of models takes the key, if not as a bearer's token. */
  listWith?: (key: string) => Record<string, string>;
  quirks?: Quirk[];
  /** Those of some of its models only, by their names. */
  quirksOf?: [models: RegExp, quirk: Quirk][];
  /** An address such as its own, where only the admin knows that. */
  example?: string;
  /** The owner that its list gives each model, by which it is known where nobody named it. */
  owner?: string;
  /** Where it tells the window that a request gets, if not in its list. */
  windowIn?: "props" | "loaded";
  /** What it is started with for a larger window, and to call tools. */
  starts?: { wider: string; withTools?: string };
  /** It refuses a prompt that is too long, and cuts none. */
  neverCuts?: boolean;
  /** Its model for voice notes, if not the name that most servers answer to. */
  transcriber?: string;
};

const COMPATIBLE: Preset = {
  name: "compatible",
  title: "Another compatible server",
  api: "chat",
  needsKey: false,
  quirks: ["small_bounds"],
};

export const OPENAI = {
  name: "openai",
  title: "OpenAI",
  catalogue: "openai",
  tellsNothing: true,
  baseUrl: "https://api.openai.com/v1",
  hosts: /^(?:\w+\.)?api\.openai\.com$/,
  path: "/v1",
  api: "responses",
  needsKey: true,
  quirks: ["no_max_tokens"],
  neverCuts: true,
  transcriber: "gpt-transcribe",
} satisfies Preset;

export const PRESETS: readonly Preset[] = [
  OPENAI,
  {
    name: "anthropic",
    title: "Anthropic",
    catalogue: "anthropic",
    onlyConverses: true,
    listAt: "models?limit=1000",
    listWith: (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
    baseUrl: "https://api.anthropic.com/v1",
    hosts: /^api\.anthropic\.com$/,
    path: "/v1",
    api: "messages",
    needsKey: true,
  },
  {
    name: "gemini",
    title: "Google Gemini",
    catalogue: "google",
    // Its compatible list gives only names.
    listAt: "../models?pageSize=1000",
    listWith: (key) => ({ "x-goog-api-key": key }),
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    hosts: /^generativelanguage\.googleapis\.com$/,
    path: "/v1beta/openai",
    api: "chat",
    needsKey: true,
    quirks: ["plain_schemas", "signed_calls"],
  },
  {
    name: "azure",
    title: "Azure OpenAI",
    catalogue: "azure",
    // Its list is of all that could be deployed.
    insteadOfList: "Type the name of your deployment.",
    tellsNothing: true,
    hosts: /\.(?:openai|cognitiveservices|services\.ai)\.azure\.com$/,
    example: "https://NAME.openai.azure.com",
    path: "/openai/v1",
    api: "responses",
    needsKey: true,
  },
  {
    name: "openrouter",
    title: "OpenRouter",
    catalogue: "openrouter",
    listsPrices: true,
    baseUrl: "https://openrouter.ai/api/v1",
    hosts: /^(?:\w+\.)?openrouter\.ai$/,
    path: "/api/v1",
    api: "chat",
    needsKey: true,
    quirksOf: [[/claude/, "cache_marks"]],
  },
  {
    name: "ollama",
    title: "Ollama",
    baseUrl: "http://localhost:11434/v1",
    hosts: /:11434$/,
    owner: "library",
    windowIn: "loaded",
    starts: { wider: "OLLAMA_CONTEXT_LENGTH" },
    path: "/v1",
    api: "chat",
    needsKey: false,
    isLocal: true,
    quirks: ["small_bounds"],
  },
  {
    name: "llamacpp",
    title: "llama.cpp",
    baseUrl: "http://localhost:8080/v1",
    owner: "llamacpp",
    windowIn: "props",
    starts: { wider: "--ctx-size", withTools: "--jinja" },
    path: "/v1",
    api: "chat",
    needsKey: false,
    isLocal: true,
    quirks: ["small_bounds"],
  },
  {
    name: "vllm",
    title: "vLLM",
    baseUrl: "http://localhost:8000/v1",
    owner: "vllm",
    starts: { wider: "--max-model-len", withTools: "--enable-auto-tool-choice and --tool-call-parser" },
    path: "/v1",
    api: "chat",
    needsKey: false,
    isLocal: true,
    quirks: ["small_bounds"],
  },
  COMPATIBLE,
];

export const presetNamed = (name?: string): Preset | undefined => PRESETS.find((preset) => preset.name === name);

export const quirksOf = ({ quirks = [], quirksOf: some = [] }: Preset, model: string): Quirk[] => [
  ...quirks,
  ...some.flatMap(([models, quirk]) => (models.test(model) ? quirk : [])),
];

/** How to start this server so, or each that it could be: "--ctx-size for llama.cpp". Empty for a hosted one. */
export const waysToStart = (preset: Preset, how: "wider" | "withTools"): string =>
  (preset === COMPATIBLE ? PRESETS : [preset])
    .flatMap(({ title, starts }) => (starts?.[how] ? `${starts[how]} for ${title}` : []))
    .join(", ");

export const presetAt = (url: string): Preset =>
  PRESETS.find(({ hosts }) => hosts?.test(new URL(url).host)) ?? COMPATIBLE;

/** Whether a server at this address can be the provider's. A hosted one is only ever at its own. */
export function mayBeAt(preset: Preset, url: string): boolean {
  const found = presetAt(url);
  return found === preset || (found === COMPATIBLE && (preset.isLocal === true || !preset.baseUrl));
}

export const withPath = ({ path = "" }: Preset, url: string): string =>
  new URL(url).pathname === "/" ? url + path : url;
