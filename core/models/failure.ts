import { APIConnectionError, APIError } from "openai";
import { ZodError } from "zod";
import { containerHint } from "../config/container.ts";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../time.ts";
import { ModelError, type ModelErrorKind } from "./model.ts";
import type { TierSettings } from "./settings.ts";

type Kind = Exclude<ModelErrorKind, "unconfigured">;

const MAX_QUOTE_LENGTH = 500;
const MAX_BODY_LENGTH = 5000;

/** It is larger than a whole minute's allowance, so no wait would help, and a shorter one may pass. */
const OVER_ALLOWANCE = /request too large.*tokens per min/i;
/** These come with the status and code of another kind: at Gemini, Anthropic and xAI, and at gateways that moderate. */
const MISLABELLED: [RegExp, Kind][] = [
  [OVER_ALLOWANCE, "context_too_long"],
  [
    /"quotaId":"\w*PerDay|spend_limit_reached|specified (?:workspace )?API usage limits|used all available credits/,
    "quota",
  ],
  [/requires moderation|was flagged|content (?:management )?(?:policy|filter)|Content Exists Risk/i, "filtered"],
];
/** An error's `code` or `type`. These come before the status, as a 429 may be a rate limit or a spent quota. */
const BY_CODE = new Map<unknown, Kind>([
  ["insufficient_quota", "quota"],
  ["billing_hard_limit_reached", "quota"],
  ["billing_error", "quota"],
  ["exceeded_current_quota_error", "quota"],
  ["content_filter", "filtered"],
  ["content_policy_violation", "filtered"],
  ["invalid_prompt", "filtered"],
  ["request_too_large", "context_too_long"],
  ["context_length_exceeded", "context_too_long"],
  ["exceed_context_size_error", "context_too_long"],
  ["string_above_max_length", "context_too_long"],
  ["model_not_found", "unknown_model"],
  ["DeploymentNotFound", "unknown_model"],
  ["invalid_api_key", "authentication"],
  ["rate_limit_exceeded", "rate_limit"],
  ["rate_limit_error", "rate_limit"],
]);
const BY_STATUS = new Map<unknown, Kind>([
  [401, "authentication"],
  [402, "quota"],
  [403, "authentication"],
  [408, "unavailable"],
  [409, "unavailable"],
  [413, "context_too_long"],
  [429, "rate_limit"],
]);
/** The last resort, for servers that give each of these as a bare 400 or 404. */
const BY_WORDS: [RegExp, Kind][] = [
  [/context (?:length|size|window|limit)|maximum (?:model|prompt) length|token count.*exceeds/i, "context_too_long"],
  [/(?:prompt|input) is too long|exceeded model token limit|reduce the length of the messages/i, "context_too_long"],
  [/model.*(?:not found|not exist)|(?:invalid|unknown|not a valid) model|^404 model: /i, "unknown_model"],
  [/model identifier is invalid/i, "unknown_model"],
  [/credit balance/i, "quota"],
  [/api key/i, "authentication"],
];

export const NO_MODEL = "no model is set up yet";

export const MESSAGES: Record<Kind, string> = {
  authentication: "the model provider refused Heddle's key",
  quota: "the model provider's quota is used up",
  unknown_model: "the model provider does not know the model that Heddle is set to use",
  context_too_long: "the conversation is too long for the model",
  rate_limit: "the model provider is limiting requests",
  unavailable: "the model provider is not answering",
  filtered: "the model provider's content filter stopped the answer",
  invalid: "the model provider could not take the request",
};

export const isApiError = (error: unknown): error is APIError => error instanceof APIError;

/** Groq, Ollama and llama.cpp give an error for a call that their model wrote badly. The next may be written well. */
export const isBotchedCall = ({ code, message }: APIError): boolean =>
  code === "tool_use_failed" ||
  code === "output_parse_failed" ||
  /error parsing tool call|failed to parse (?:tool call arguments|input at pos)|XML syntax error/i.test(message);

/** Whether the request's form may be at fault. Local servers give a template's refusal as a 500. */
export const mayBeMended = (error: APIError): boolean => error.status === 500 || kindOf(error) === "invalid";

/** Whatever one try threw, as a `ModelError`. */
export function explain(error: unknown, { names, baseUrl, apiKey, model }: TierSettings): ModelError {
  const kind = kindOf(error);
  const advice: Record<Kind, string> = {
    authentication: `Check ${names.apiKey}.`,
    quota: `Add credit to the account of ${names.apiKey}.`,
    unknown_model: `Check the name "${model}" (${names.model}).`,
    context_too_long: OVER_ALLOWANCE.test(wordsOf(error))
      ? `Raise the account's limit, or set ${names.contextTokens} below it.`
      : `Set ${names.contextTokens} to the model's real window.`,
    filtered: "Check the account's content filter.",
    rate_limit: "Raise the account's limit, or lower the tier's concurrency.",
    unavailable: `Check the server, and ${names.baseUrl}.${error instanceof APIConnectionError ? containerHint(baseUrl) : ""}`,
    invalid: `Check ${names.baseUrl}, which often ends in /v1, and that the model can call tools.`,
  };
  const said = apiKey ? wordsOf(error).replaceAll(apiKey, "[redacted]") : wordsOf(error);
  const quote = said.slice(0, MAX_QUOTE_LENGTH).toWellFormed().trimEnd().replace(/\.$/, "");
  return new ModelError(kind, MESSAGES[kind], `${new URL(baseUrl).host}: ${quote}. ${advice[kind]}`);
}

export function timedOut({ names, baseUrl }: TierSettings, how: string): ModelError {
  const detail = `${new URL(baseUrl).host}: ${how}. For a slow model, raise ${names.timeout}.`;
  return new ModelError("unavailable", "the model took too long to answer", detail, true);
}

function kindOf(error: unknown): Kind {
  if (error instanceof ZodError) return "invalid";
  if (!isApiError(error) || error instanceof APIConnectionError) return "unavailable";
  // An error inside a 200 may have its status as its code.
  const status = error.status ?? (Number(error.code) || undefined);
  const body = `${error.message} ${JSON.stringify(error.error)}`.slice(0, MAX_BODY_LENGTH);
  const mislabelled = MISLABELLED.find(([words]) => words.test(body))?.[1];
  const known = mislabelled ?? BY_CODE.get(error.code) ?? BY_CODE.get(error.type) ?? BY_STATUS.get(status);
  if (known) return known;
  if (status && status >= 500) return "unavailable";
  const worded = BY_WORDS.find(([words]) => words.test(error.message.slice(0, MAX_QUOTE_LENGTH)));
  return worded?.[1] ?? (status || error.type === "invalid_request_error" ? "invalid" : "unavailable");
}

function wordsOf(error: unknown): string {
  if (error instanceof ZodError) return "the reply is not in the form of the API";
  if (!(error instanceof Error)) return String(error);
  if (error.cause) return wordsOf(error.cause);
  return error instanceof AggregateError ? wordsOf(error.errors[0]) : error.message;
}

const WAIT_IN_BODY = /(?:"retryDelay":"|(?:try again|retry) (?:in|after) )((?:[\d.]+ ?(?:ms|[hms]))+)/i;
const UNIT_MS: Record<string, number> = { ms: 1, s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS };

/** From a header, or else from the body: `"retryDelay":"23s"`, "try again in 1m2.5s", "retry after 26 seconds". */
export function retryAfterMs(error: unknown): number | undefined {
  if (!isApiError(error)) return undefined;
  const after = error.headers?.get("retry-after") ?? "";
  const exact = Number.parseFloat(error.headers?.get("retry-after-ms") ?? "");
  const written = WAIT_IN_BODY.exec(JSON.stringify(error.error ?? "").slice(0, MAX_BODY_LENGTH))?.[1] ?? "";
  const parts = [...written.toLowerCase().matchAll(/([\d.]+) ?(ms|[hms])/g)];
  const told = parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
  const waits = [exact, Number(after || undefined) * SECOND_MS, Date.parse(after) - Date.now(), written ? told : NaN];
  const waitMs = waits.find(Number.isFinite);
  return waitMs === undefined ? undefined : Math.max(0, Math.ceil(waitMs));
}
