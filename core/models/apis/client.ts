import OpenAI, { APIError, type ClientOptions } from "openai";
import { z } from "zod";
import type { TierSettings } from "../settings.ts";

/** Node's fetch waits this long for a reply to begin, whatever the request's own time limit. */
const FETCH_PATIENCE_MS = 300_000;

class Client extends OpenAI {
  protected override makeStatusError(status: number, body: object, message: string | undefined, headers: Headers) {
    return refusal(status, body, message, headers);
  }
}

/** The SDK reads only `{ error }`, and would lose the words of a server that uses another form. */
export function refusal(status: number, body: unknown, message: string | undefined, headers = new Headers()): APIError {
  const first: unknown = Array.isArray(body) ? body[0] : body;
  return APIError.generate(status, { error: errorIn(first) ?? first }, message, headers);
}

/** OpenRouter says only that its provider failed, and has that provider's words apart. */
const relayed = z.object({ message: z.string(), metadata: z.object({ raw: z.string() }) });

export function errorIn(body: unknown): object | undefined {
  const error = body && typeof body === "object" && "error" in body ? body.error : undefined;
  if (!error) return undefined;
  if (typeof error !== "object") return { message: error };
  const { data } = relayed.safeParse(error);
  return data ? { ...error, message: `${data.message}: ${data.metadata.raw}` } : error;
}

const SENT_HEADERS = /^(?:accept|content-type|user-agent|anthropic-version)$/;

/** The options that both SDKs share. Retries and deadlines are the caller's. */
export async function transportOf({ apiKey, timeoutMs }: TierSettings) {
  // The SDKs add keys and headers from the process's environment, whichever server a request is for.
  const send: typeof fetch = (url, init) => {
    const headers = new Headers([...new Headers(init?.headers)].filter(([name]) => SENT_HEADERS.test(name)));
    if (apiKey) headers.set("authorization", `Bearer ${apiKey}`);
    return fetch(url, { ...init, headers });
  };
  const fetchOptions =
    timeoutMs > FETCH_PATIENCE_MS
      ? { dispatcher: new (await import("undici")).Agent({ headersTimeout: 0, bodyTimeout: 0 }) }
      : undefined;
  const options = { logLevel: "off", maxRetries: 0, timeout: 2 * timeoutMs, fetchOptions };
  // With no key at all, they would look for one in the home folder too, or refuse to start.
  return { ...options, fetch: send, apiKey: "none" } as ClientOptions;
}

export const createClient = async (settings: TierSettings): Promise<OpenAI> =>
  new Client({ ...(await transportOf(settings)), baseURL: settings.baseUrl });
