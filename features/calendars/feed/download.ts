import { type Dispatcher, fetch } from "undici";
import { readUpTo } from "../../../core/channels/bodies.ts";
import { causeOf } from "../../../core/plugins/calls.ts";
import { MINUTE_MS } from "../../../core/time.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { guardedAgent } from "../../../workers/tools/guard.ts";

const MAX_MB = 25;
const MAX_REDIRECTS = 5;

const fault = (message: string) => new Refusal("invalid", message);

/** Throws a `Refusal` that names the cause, and nothing of the address but its host. */
export async function download(address: string, stopping?: AbortSignal): Promise<Buffer> {
  const typed = new URL(address);
  const signal = AbortSignal.any([AbortSignal.timeout(MINUTE_MS), ...(stopping ? [stopping] : [])]);
  const guarded = guardedAgent();
  try {
    return await follow(typed, guarded, signal);
  } catch (error) {
    stopping?.throwIfAborted();
    if (error instanceof Refusal) throw error;
    throw fault(
      signal.aborted ? `${typed.host} took over a minute.` : `${typed.host} gave no answer (${causeOf(error)}).`,
    );
  } finally {
    await guarded.destroy();
  }
}

/** The host that an admin typed may be on their own network. Any other must be public, and is given no password. */
async function follow(typed: URL, guarded: Dispatcher, signal: AbortSignal): Promise<Buffer> {
  const login = typed.username && decodeURIComponent(`${typed.username}:${typed.password}`);
  let url = new URL(typed);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const isTyped = url.origin === typed.origin || (url.hostname === typed.hostname && url.protocol === "https:");
    if (!isTyped && url.protocol !== "https:")
      throw fault(`${typed.host} sends Heddle on to ${url.host} with no https.`);
    [url.username, url.password] = ["", ""];
    const { status, headers, body } = await fetch(url, {
      headers: {
        accept: "text/calendar, */*",
        // Outlook gives a published calendar only to what names a current browser.
        "user-agent": "Mozilla/5.0 (Linux) Chrome/139 Heddle",
        ...(isTyped && login && { authorization: `Basic ${Buffer.from(login).toString("base64")}` }),
      },
      redirect: "manual",
      dispatcher: isTyped ? undefined : guarded,
      signal,
    });
    const isTooLarge = Number(headers.get("content-length")) > MAX_MB * 1e6;
    if (status !== 200 || isTooLarge) await body?.cancel();
    const location = status >= 300 && status < 400 && headers.get("location");
    if (location) url = new URL(location, url);
    else if (status !== 200) throw fault(explain(url, status));
    else {
      const content = isTooLarge ? undefined : await readUpTo(body, MAX_MB * 1e6);
      if (!content) throw fault(`Its calendar is over ${MAX_MB} MB, which is the most.`);
      return content;
    }
  }
  throw fault(`${typed.host} redirects over ${MAX_REDIRECTS} times.`);
}

function explain({ host }: URL, status: number): string {
  if (status === 401) return `${host} wants a password, or refuses this one (401). Use the calendar's secret address.`;
  if ([403, 404, 410].includes(status))
    return `${host} does not give out this calendar (${status}). Its address may have been reset, or its sharing ended.`;
  return `${host} answered with the status ${status}.`;
}
