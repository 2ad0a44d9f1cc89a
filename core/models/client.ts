import OpenAI, { type ClientOptions } from "openai";
import type { TierSettings } from "./settings.ts";

/** Node's fetch waits this long for a reply to begin, whatever the request's own time limit. */
const FETCH_PATIENCE_MS = 300_000;

class Client extends OpenAI {
  /** The SDK reads only `{ error }`, and would lose the words of a server that uses another form. */
  protected override makeStatusError(status: number, body: object, message: string | undefined, headers: Headers) {
    const first: unknown = Array.isArray(body) ? body[0] : body;
    return super.makeStatusError(status, { error: errorIn(first) ?? first }, message, headers);
  }
}

export function errorIn(body: unknown): object | undefined {
  const error = body && typeof body === "object" && "error" in body ? body.error : undefined;
  if (!error) return undefined;
  return typeof error === "object" ? error : { message: error };
}

export async function createClient({ baseUrl, apiKey, timeoutMs }: TierSettings): Promise<OpenAI> {
  const fetchOptions =
    timeoutMs > FETCH_PATIENCE_MS
      ? { dispatcher: new (await import("undici")).Agent({ headersTimeout: 0, bodyTimeout: 0 }) }
      : undefined;
  // Each is given, or the SDK would take it from the process's environment, whichever server it is for.
  return new Client({
    baseURL: baseUrl,
    apiKey: apiKey ?? "none",
    adminAPIKey: null,
    organization: null,
    project: null,
    defaultHeaders: { authorization: apiKey ? `Bearer ${apiKey}` : null },
    logLevel: "off",
    maxRetries: 0,
    // The caller's deadline comes first.
    timeout: 2 * timeoutMs,
    fetchOptions: fetchOptions as ClientOptions["fetchOptions"],
  });
}
