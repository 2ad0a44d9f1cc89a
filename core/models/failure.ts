import { APIConnectionError, APIError } from "openai";
import { ZodError } from "zod";
import { ModelError, type ModelErrorKind } from "./model.ts";
import type { TierSettings } from "./settings.ts";

type Kind = Exclude<ModelErrorKind, "unconfigured">;

const MAX_QUOTE_LENGTH = 500;

/** An error's `code` or `type`. These come first, as a 429 may be a rate limit or a spent quota. */
const BY_CODE = new Map<unknown, Kind>([
  ["insufficient_quota", "quota"],
  ["billing_hard_limit_reached", "quota"],
  ["context_length_exceeded", "context_too_long"],
  ["exceed_context_size_error", "context_too_long"],
  ["string_above_max_length", "context_too_long"],
  ["model_not_found", "unknown_model"],
  ["DeploymentNotFound", "unknown_model"],
  ["invalid_api_key", "authentication"],
  ["rate_limit_exceeded", "rate_limit"],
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
  [/context (?:length|size|window)|maximum model length|prompt is too long|token count.*exceeds/i, "context_too_long"],
  [/model.*(?:not found|not exist)|(?:invalid|unknown|not a valid) model/i, "unknown_model"],
  [/credit balance/i, "quota"],
  [/api key/i, "authentication"],
];

/** Some gateways refuse a prompt's content with the status of a wrong key. */
const MODERATED = /moderation|flagged|content (?:policy|filter)/i;

export const MESSAGES: Record<Kind, string> = {
  authentication: "the model provider refused Heddle's key",
  quota: "the model provider's quota is used up",
  unknown_model: "the model provider does not know the model that Heddle is set to use",
  context_too_long: "the conversation is too long for the model",
  rate_limit: "the model provider is limiting requests",
  unavailable: "the model provider is not answering",
  invalid: "the model provider could not take the request",
};

export const isApiError = (error: unknown): error is APIError => error instanceof APIError;

/** Whatever one try threw, as a `ModelError`. */
export function explain(error: unknown, { names, baseUrl, apiKey, model }: TierSettings): ModelError {
  const kind = kindOf(error);
  const advice: Record<Kind, string> = {
    authentication: `Check ${names.apiKey}.`,
    quota: `Add credit to the account of ${names.apiKey}.`,
    unknown_model: `Check the name "${model}" (${names.model}).`,
    context_too_long: `Set ${names.contextTokens} to the model's real window.`,
    rate_limit: "Raise the account's limit, or lower the tier's concurrency.",
    unavailable: `Check the server, and ${names.baseUrl}.`,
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
  if (status === 403 && MODERATED.test(error.message.slice(0, MAX_QUOTE_LENGTH))) return "invalid";
  const known = BY_CODE.get(error.code) ?? BY_CODE.get(error.type) ?? BY_STATUS.get(status);
  if (known) return known;
  if (status && status >= 500) return "unavailable";
  const worded = BY_WORDS.find(([words]) => words.test(error.message.slice(0, MAX_QUOTE_LENGTH)));
  return worded?.[1] ?? (status || error.type === "invalid_request_error" ? "invalid" : "unavailable");
}

function wordsOf(error: unknown): string {
  if (error instanceof ZodError) return "the reply is not in the form of OpenAI's API";
  if (!(error instanceof Error)) return String(error);
  if (error.cause) return wordsOf(error.cause);
  return error instanceof AggregateError ? wordsOf(error.errors[0]) : error.message;
}

export function retryAfterMs(error: unknown): number | undefined {
  const headers = isApiError(error) ? error.headers : undefined;
  const after = headers?.get("retry-after") ?? "";
  const exact = Number.parseFloat(headers?.get("retry-after-ms") ?? "");
  const waitMs = [exact, Number(after || undefined) * 1000, Date.parse(after) - Date.now()].find(Number.isFinite);
  return waitMs === undefined ? undefined : Math.max(0, waitMs);
}
