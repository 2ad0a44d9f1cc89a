import { MIMEType } from "node:util";
import { fetch, type Response } from "undici";
import { htmlToText } from "../../core/documents/html.ts";
import { messageOf, within } from "../../core/plugins/calls.ts";
import { SECOND_MS } from "../../core/time.ts";
import { DeniedError, ToolError } from "../../workers/agent/tool.ts";
import { guardedAgent, type Network } from "../../workers/tools/guard.ts";

const MAX_BYTES = 2 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const TIMEOUT_MS = 20 * SECOND_MS;
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = { "user-agent": "Heddle", accept: "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5" };

type Options = { signal?: AbortSignal; mayFollow: (url: URL) => boolean; network?: Network; timeoutMs?: number };

/** A page as text, and where it turned out to be. Every failure is a `ToolError`. */
export async function fetchPage(first: URL, { signal, mayFollow, network, timeoutMs = TIMEOUT_MS }: Options) {
  const dispatcher = guardedAgent(network);

  async function follow(url: URL, hops: number, deadline: AbortSignal): Promise<{ url: URL; text: string }> {
    if (!/^https?:$/.test(url.protocol) || url.username || url.password)
      throw new DeniedError("Only http and https addresses with no password in them are fetched.");
    const response = await fetch(url, { dispatcher, signal: deadline, redirect: "manual", headers: HEADERS });
    const location = REDIRECTS.includes(response.status) && response.headers.get("location");
    if (!location) return { url, text: await textOf(response, deadline) };
    await response.body?.cancel();
    const next = new URL(location, url);
    if (hops === MAX_REDIRECTS) throw new ToolError(`It redirects more than ${MAX_REDIRECTS} times.`);
    if (!mayFollow(next)) throw new DeniedError(`It redirects to ${next.host}, which the policy does not list.`);
    return follow(next, hops + 1, deadline);
  }

  try {
    return await within(timeoutMs, signal, (deadline) => follow(first, 0, deadline));
  } catch (error) {
    signal?.throwIfAborted();
    const cause = (error instanceof Error && error.cause) || error;
    throw cause instanceof ToolError
      ? cause
      : new ToolError(`${first.host} could not be read: ${messageOf(cause) || "no connection"}.`);
  } finally {
    await dispatcher.destroy();
  }
}

async function textOf(response: Response, signal: AbortSignal): Promise<string> {
  if (!response.ok) throw new ToolError(`The server answered ${response.status}.`);
  const { essence, params } = new MIMEType(response.headers.get("content-type") ?? "text/plain");
  if (!/^text\/|[/+](?:json|xml|(?:x-)?yaml|javascript)$/.test(essence))
    throw new ToolError(`It is ${essence}, and only text can be read.`);

  // Counted as it is unpacked, so that a small download cannot become a large one.
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    if ((bytes += chunk.length) > MAX_BYTES) break;
  }
  const source = new TextDecoder(params.get("charset") ?? "utf-8").decode(
    Buffer.concat(chunks, Math.min(bytes, MAX_BYTES)),
  );
  const text = essence.includes("html") ? await htmlToText(source, signal) : source;
  return bytes > MAX_BYTES ? `${text}\n(Only its first 2 MiB were read.)` : text;
}
