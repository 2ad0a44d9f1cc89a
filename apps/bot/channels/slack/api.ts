import type { webApi } from "@slack/bolt";
import { z } from "zod";
import { Pace } from "../../../../core/channels/pace.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { SECOND_MS } from "../../../../core/time.ts";
import { loadBolt, SILENT } from "./bolt.ts";
import { statusError, translate } from "./errors.ts";
import type { Settings } from "./settings.ts";

const TIMEOUT_MS = 10 * SECOND_MS;
/** Slack takes about one message a second in each channel, and lets a short burst through. */
const POSTS = { everyMs: SECOND_MS, burst: 4 };

export type Arguments = { channel?: string; [name: string]: unknown };

const paging = z.object({ response_metadata: z.object({ next_cursor: z.string().optional() }).optional() });

/** One try, within a time limit: the SDK would otherwise retry for half an hour, and wait out rate limits unseen. */
export function oneTry(apiUrl: string, signal?: AbortSignal): webApi.WebClientOptions {
  return {
    slackApiUrl: apiUrl,
    logger: SILENT,
    retryConfig: { retries: 0 },
    async fetch(url, init) {
      const response = await fetch(url, { ...init, signal: signal ?? AbortSignal.timeout(TIMEOUT_MS) });
      if (response.status === 200) return response;
      await response.body?.cancel();
      throw statusError(response);
    },
  };
}

/** Slack's Web API. Whatever goes wrong is an `OutsideError`. */
export class Api {
  readonly #pace = new Pace("Slack");

  constructor(readonly settings: Settings) {}

  async call<Data>(method: string, args: Arguments, schema: z.ZodType<Data>, signal?: AbortSignal): Promise<Data> {
    const { WebClient } = (await loadBolt()).webApi;
    if (signal?.aborted) throw new OutsideError("unreachable", "Time ran out before Slack was asked");
    const ask = async () => {
      try {
        // The SDK takes no signal for one call, so each call has its own client.
        const client = new WebClient(this.settings.botToken, oneTry(this.settings.apiUrl, signal));
        return schema.parse(await client.apiCall(method, args));
      } catch (error) {
        throw translate(error);
      }
    };
    // Every other method has one limit for the whole workspace.
    return method === "chat.postMessage" ? this.#pace.run(`${args.channel}`, ask, POSTS) : this.#pace.run(method, ask);
  }

  async *pages<Page extends object>(method: string, args: Arguments, schema: z.ZodType<Page>): AsyncGenerator<Page> {
    let cursor: string | undefined;
    do {
      const page = await this.call(method, { ...args, cursor }, z.intersection(schema, paging));
      yield page as Awaited<Page>;
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
  }
}
