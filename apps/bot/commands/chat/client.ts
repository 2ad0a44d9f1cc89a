import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { Refusal } from "../../../../policies/refusal.ts";
import type { Connection } from "../../api/terminal.ts";
import type { Activity } from "../../channels/api/activity.ts";
import type { DraftNews } from "../../channels/api/drafts.ts";
import type { Reply as StoredReply } from "../../channels/api/replies.ts";
import type { ThreadDetail } from "../../operations/threads/records.ts";

/** As JSON carries it. */
type Wire<Value> = Value extends Date ? string : { [Key in keyof Value]: Wire<Value[Key]> };

export type Reply = Wire<StoredReply>;

export type Thread = Wire<ThreadDetail>;

export type News = { reply: Reply } | { draft: DraftNews } | { activity: Activity } | { lost: true };

type Sent = Omit<RequestInit, "headers"> & { headers?: object };

const RETRY_MS = 1000;
const SEND_ATTEMPTS = 5;
/** The server says something at least every 15 s. */
const SILENCE_MS = 40_000;

/** The server did not answer, and may a moment later. */
class Unreachable extends Refusal {
  constructor(message: string) {
    super("not_found", message);
  }
}

/** The HTTP API. `connect` is asked each time, since a server on this machine has a new token after a restart. */
export class Client {
  #hasConnected = false;

  constructor(
    readonly connect: () => Promise<Connection>,
    readonly url?: string,
  ) {}

  howToResume = (threadId: string): string =>
    `Go on with: heddle chat${this.url ? ` --url ${this.url}` : ""} --thread ${threadId}`;

  async #request(path: string, { headers, ...init }: Sent = {}): Promise<Response> {
    const { url, token } = await this.connect().catch((error: Error) => {
      throw this.#hasConnected ? new Unreachable(error.message) : error;
    });
    if (!/^[!-~]+$/.test(token)) throw new Refusal("invalid", "A token has no spaces, and only ASCII characters.");
    const response = await fetch(`${url}/api/v1${path}`, {
      signal: AbortSignal.timeout(SILENCE_MS),
      ...init,
      redirect: "manual",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
    }).catch(({ cause, message }: Error & { cause?: NodeJS.ErrnoException }) => {
      throw new Unreachable(`Heddle does not answer at ${url} (${cause?.code ?? cause?.message ?? message}).`);
    });
    this.#hasConnected = true;
    if (response.ok && /json|event-stream/.test(response.headers.get("content-type") ?? "")) return response;
    const body = (await response.json().catch(() => null)) as { error?: { message?: string } } | null;
    // The server came back between the reading of its token and the request.
    if (response.status === 401 && (await this.connect()).token !== token)
      return this.#request(path, { headers, ...init });
    const message = body?.error?.message ?? `${url} answered ${response.status}, and not as Heddle's API does.`;
    throw response.status >= 500 ? new Unreachable(message) : new Refusal("invalid", message);
  }

  async ownThreads(limit: number): Promise<Pick<Thread, "id" | "title" | "createdAt">[]> {
    return ((await (await this.#request(`/threads?own=true&limit=${limit}`)).json()) as { threads: Thread[] }).threads;
  }

  async thread(id: string): Promise<Thread> {
    return (await (await this.#request(`/threads/${encodeURIComponent(id)}`)).json()) as Thread;
  }

  /** Tries again through a restart. The key keeps that from saying it twice. */
  async send(text: string, threadId?: string): Promise<{ threadId: string; eventId: string }> {
    const request = {
      method: "POST",
      body: JSON.stringify({ text, threadId }),
      headers: { "idempotency-key": randomUUID() },
    };
    for (let attempt = 1; ; attempt++) {
      try {
        return (await (await this.#request("/messages", request)).json()) as { threadId: string; eventId: string };
      } catch (error) {
        if (!(error instanceof Unreachable) || attempt === SEND_ATTEMPTS) throw error;
        await sleep(RETRY_MS);
      }
    }
  }

  /** Each reply after a position, once, across any number of lost connections. */
  async *follow(threadId: string, after: number, signal?: AbortSignal): AsyncGenerator<News> {
    let lastId = String(after);
    while (!signal?.aborted) {
      const attempt = new AbortController();
      const hangUp = () => attempt.abort();
      const silence = setTimeout(hangUp, SILENCE_MS);
      signal?.addEventListener("abort", hangUp);
      try {
        const request = { headers: { "last-event-id": lastId }, signal: attempt.signal };
        const { body } = await this.#request(`/threads/${encodeURIComponent(threadId)}/stream`, request);
        const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
        for await (const { event, id, data } of events ?? []) {
          silence.refresh();
          lastId = id ?? lastId;
          if (event === "reply") yield { reply: JSON.parse(data) as Reply };
          if (event === "draft") yield { draft: JSON.parse(data) as DraftNews };
          if (event === "activity") yield { activity: JSON.parse(data) as Activity };
        }
      } catch (error) {
        if (error instanceof Refusal && !(error instanceof Unreachable)) throw error;
      } finally {
        clearTimeout(silence);
        signal?.removeEventListener("abort", hangUp);
        hangUp();
      }
      if (signal?.aborted) return;
      yield { lost: true };
      await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
    }
  }
}

export const lastPosition = ({ replies }: Thread): number =>
  Math.max(0, ...replies.map(({ position }) => position ?? 0));
