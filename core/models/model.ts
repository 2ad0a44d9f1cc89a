import { type Price } from "../../policies/budgets.ts";

export type Tier = "fast" | "strong";

/** `args` is as the model wrote it, so it may not be JSON. `id` is never empty. */
export type ToolCall = { id: string; name: string; args: string };

export type Answer = {
  text: string;
  calls: ToolCall[];
  /** The token limit ended it. */
  cutOff: boolean;
  /** JSON that the server wants back in later requests, such as its reasoning. Only `core/models` reads it. */
  carry?: unknown;
};

export type Image = { mimeType: string; base64: string };

export type Message =
  | { role: "system" | "user"; text: string; images?: Image[] }
  | ({ role: "assistant" } & Pick<Answer, "text" | "calls" | "carry">)
  | { role: "tool"; callId: string; text: string };

/** The messages of one question, with nothing before it. */
export const question = (system: string, text: string): Message[] => [
  { role: "system", text: system },
  { role: "user", text },
];

export type ToolSpec = { name: string; description: string; parameters: Record<string, unknown> };

export type ModelRequest = {
  tier: Tier;
  messages: Message[];
  tools: ToolSpec[];
  /** Goes ahead of other requests that wait for the same server. */
  urgent: boolean;
  signal: AbortSignal;
  /** In place of the tier's own model, on the first server. */
  model?: string;
  /** Filled in for each server that is asked. */
  maxOutputTokens?: number;
  /**
   * Is given the answer's text so far, unredacted, and an empty string when a try is given up. It must not throw.
   * An answer that arrives whole is not told of.
   */
  onText?: (soFar: string) => void;
};

/** Estimated where the server reports none. */
export type Usage = {
  /** All of the prompt, with what was read from the provider's cache and what was written to it. */
  inputTokens: number;
  cachedTokens: number;
  cacheWriteTokens?: number;
  /** All of the answer, with its reasoning. */
  outputTokens: number;
  reasoningTokens?: number;
};

export type TierLimits = { model: string; contextTokens: number; maxOutputTokens: number };

/** A price, and those that hold in its place for a prompt above so many tokens. */
export type Tariff = Price & { longer?: (Price & { above: number })[] };

/** What a server or the catalogue says of a model. */
export type Told = { contextTokens?: number; maxOutputTokens?: number; price?: Tariff };

export type Source = "setting" | "server" | "catalogue" | "default";

/** What Heddle goes by for a model. The policy's price comes before this one. */
export type Figures = TierLimits & {
  price?: Tariff;
  sources: Record<keyof Told, Source>;
  /** The server's own word. */
  told: Told;
};

/** The provider's filter stopped the answer, or it holds a tool call that cannot be read. */
export type Fault = "filtered" | "botched";

/** One with a fault is paid for, but `Models.complete` never returns it. */
export type Completion = {
  answer: Answer;
  usage: Usage;
  fault?: Fault;
  /** For admins: why the server seems to have cut the prompt without saying so. */
  cut?: string;
};

/** Who is about to be asked. `firstFailure` is given where the first server has just failed this request. */
type Serving = { model: string; maxOutputTokens: number; isFallback: boolean; firstFailure?: ModelError };

/** Wraps the asking of each server. It may lower the output limit. */
export type Meter = (serving: Serving, run: (maxOutputTokens: number) => Promise<Completion>) => Promise<Completion>;

/** How a Meter refuses a server whose calls cannot be paid for. */
export const isUnpayable = (error: unknown): boolean => error instanceof Error && "isUnpayable" in error;

export type Audio = { name: string; mimeType: string; content: Buffer };

export interface Transcriber {
  readonly model: string;
  /** Fails as `Models.complete` does. `usage` is absent where the server counts no tokens. */
  transcribe(audio: Audio, signal: AbortSignal): Promise<{ text: string; usage?: Usage }>;
}

export interface Embedder {
  readonly model: string;
  price(): Tariff | undefined;
  /** Chatter and Artifacts are embedded too. */
  readonly embedsEverything: boolean;
  /** One try, for a vector of length one for each text. Throws a `ModelError`, or the signal's reason. */
  embed(texts: string[], signal: AbortSignal): Promise<{ vectors: number[][]; tokens?: number }>;
}

export interface Models {
  /** Absent when no embedding model is set. */
  readonly embedder?: Embedder;
  /** Absent when no model is set. */
  readonly transcriber?: Transcriber;
  /** The name of each model that is set, where `chosen` takes the place of the first server's. */
  inUse(chosen: Partial<Record<Tier, string>>): string[];
  /** Throws an `unconfigured` `ModelError` when no model is set. */
  limits(tier: Tier): TierLimits;
  /** Has the tier's first server tell what it knows, where that is not fresh. Await it before sizing a prompt. */
  learn(tier: Tier): Promise<Figures | undefined>;
  /** As its server or the catalogue has it. */
  priceOf(model: string, isFallback?: boolean): Tariff | undefined;
  /** Retries what may pass, then throws a `ModelError`; or the signal's reason once it aborts. */
  complete(request: ModelRequest, meter?: Meter): Promise<Completion>;
}

export type ModelErrorKind =
  | "unconfigured"
  | "authentication"
  | "quota"
  | "unknown_model"
  | "context_too_long"
  | "rate_limit"
  | "unavailable"
  | "filtered"
  | "invalid";

export class ModelError extends Error {
  override readonly name = "ModelError";
  /** How long the server said to wait. */
  retryAfterMs?: number;

  /**
   * @param message A clause fit for a public Thread, with no address, key or words of the server's:
   * "the model provider's quota is used up".
   * @param detail For admins: what the server said, and the setting to check.
   */
  constructor(
    readonly kind: ModelErrorKind,
    message: string,
    readonly detail: string,
    readonly timedOut = false,
  ) {
    super(message);
  }
}

/** The server works, and would refuse this same request again. */
export const isOfTheRequest = ({ kind }: ModelError): boolean =>
  kind === "invalid" || kind === "context_too_long" || kind === "filtered";
