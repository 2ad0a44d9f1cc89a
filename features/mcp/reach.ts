import { type RequestInit as UndiciInit, fetch as undiciFetch } from "undici";
import { addressesOf, isPublic } from "../../core/addresses.ts";
import { readUpTo } from "../../core/channels/bodies.ts";
import { causeOf } from "../../core/plugins/calls.ts";
import { SECOND_MS } from "../../core/time.ts";
import { Refusal } from "../../policies/refusal.ts";
import { DeniedError } from "../../workers/agent/tool.ts";
import { guardedAgent } from "../../workers/tools/guard.ts";

export const ANSWER_MS = 20 * SECOND_MS;
const MAX_BYTES = 1024 * 1024;

/** The addresses that an admin typed. Every other comes from a server's metadata. */
export type Typed = { url: string; signInServer?: string };

/** On a host that the admin named, at any port, and over plain HTTP only if they wrote that. */
const isNamed = ({ url, signInServer }: Typed, { hostname, protocol }: URL): boolean =>
  [url, signInServer ?? url]
    .map((each) => new URL(each))
    .some((named) => named.hostname === hostname && ["https:", named.protocol].includes(protocol));

const refusal = (url: URL, what: string) =>
  new Refusal(
    "invalid",
    `It names ${url.protocol}//${url.host} for signing in, which is ${what}. If that is yours, enter it as its sign-in server.`,
  );

/** For an address that a browser is sent to, or that Heddle will need later. */
export async function checkAddress(typed: Typed, url: URL): Promise<void> {
  if (isNamed(typed, url)) return;
  if (url.protocol !== "https:") throw refusal(url, "not https");
  if (!(await addressesOf(url)).every(isPublic)) throw refusal(url, "a private address");
}

/** How the SDK reaches what metadata names. It follows a redirect only within one origin, and through this. */
export const fetchFor =
  (typed: Typed) =>
  async (address: string | URL, init?: RequestInit): Promise<Response> => {
    const url = new URL(address);
    const isOwn = isNamed(typed, url);
    if (!isOwn && url.protocol !== "https:") throw refusal(url, "not https");
    const dispatcher = isOwn ? undefined : guardedAgent();
    try {
      const options = { ...(init as UndiciInit), dispatcher, signal: AbortSignal.timeout(ANSWER_MS) };
      const { status, headers, body } = await undiciFetch(url, { ...options, redirect: "manual" });
      const content = await readUpTo(body, MAX_BYTES);
      if (!content) throw new Error("its answer is over 1 MiB");
      return new Response(body && new Uint8Array(content), { status, headers: [...headers] });
    } catch (error) {
      if (error instanceof Error && error.cause instanceof DeniedError) throw refusal(url, "a private address");
      // The SDK takes a TypeError for a browser's CORS, and goes on to guess.
      throw new Error(`${url.host} did not answer (${causeOf(error)})`);
    } finally {
      await dispatcher?.destroy();
    }
  };
