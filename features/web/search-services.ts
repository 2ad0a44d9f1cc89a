import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { readUpTo } from "../../core/channels/bodies.ts";
import { type Environment, SettingError } from "../../core/config/settings.ts";
import { tryJson } from "../../core/json.ts";
import { SECOND_MS } from "../../core/time.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { type SearchService, searchServiceOf } from "./settings.ts";

const MAX_HITS = 8;
const MAX_BYTES = 2 * 2 ** 20;
const TIMEOUT_MS = 20 * SECOND_MS;

export const recency = z.enum(["day", "month", "year"]);

type Query = { words: string; within?: z.infer<typeof recency> };

const words = z.string().catch("");
const hit = z.object({ url: words, title: words, content: words, description: words });
const hits = z.array(hit).transform((all) => all.filter(({ url }) => /^https?:\/\/\S{1,2000}$/.test(url)));

const SEARXNG = z.object({ results: hits, unresponsive_engines: z.array(z.unknown()).catch([]) });
const BRAVE = z.object({ type: z.literal("search"), web: z.object({ results: hits }).optional() });

function requestOf(service: SearchService, { words, within }: Query) {
  if (service.name === "Brave Search") {
    const fields = { q: words, count: `${MAX_HITS}`, result_filter: "web", text_decorations: "false" };
    const query = new URLSearchParams({ ...fields, ...(within && { freshness: `p${within[0]}` }) });
    const headers = { accept: "application/json", "x-subscription-token": service.key };
    return new Request(`${service.url}/res/v1/web/search?${query.toString()}`, { headers });
  }
  // A word that begins so would choose an engine that the admin has not, or send the query on to another site.
  const q = words.replace(/(?<=^|\s)[!:<]+/g, "");
  const query = new URLSearchParams({ q, format: "json", ...(within && { time_range: within }) });
  return new Request(`${service.url}/search?${query.toString()}`);
}

function faultOf({ name }: SearchService, status: number, body: string): string {
  if (status === 429) return "is limiting requests, or its quota is used up. Try again later";
  if (name === "SearXNG" && status === 403)
    return "refuses to answer in JSON. An admin can add `json` to `search.formats` in its settings.yml";
  if (name === "Brave Search" && ([401, 403].includes(status) || body.includes("SUBSCRIPTION_TOKEN_INVALID")))
    return "refuses the key. An admin can set BRAVE_API_KEY anew";
  return `answered ${status}`;
}

/** The address is an admin's, so it may be a private one. No redirect is followed. Every failure is a `ToolError`. */
export async function search(service: SearchService, query: Query, signal?: AbortSignal) {
  const fault = (what: string) => new ToolError(`${service.name} ${what}.`);
  async function ask() {
    const deadline = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]);
    try {
      const { status, body } = await fetch(requestOf(service, query), { signal: deadline, redirect: "manual" });
      return { status, body: String((await readUpTo(body, MAX_BYTES)) ?? "") };
    } catch {
      signal?.throwIfAborted();
      throw fault(deadline.aborted ? `did not answer within ${TIMEOUT_MS / SECOND_MS} s` : "cannot be reached");
    }
  }
  let answer = await ask();
  // The smallest plans allow one request a second.
  if (answer.status === 429) answer = await sleep(SECOND_MS, undefined, { signal }).then(ask);
  if (answer.status !== 200) throw fault(faultOf(service, answer.status, answer.body));

  const { data } = (service.name === "SearXNG" ? SEARXNG : BRAVE).safeParse(tryJson(answer.body));
  if (!data) throw fault("sent something other than results. An admin can check its address");
  const found = "results" in data ? data.results : (data.web?.results ?? []);
  if (found.length === 0 && "results" in data && data.unresponsive_engines.length > 0)
    throw fault("found nothing, and some of its engines did not answer. Try again later");
  return found
    .slice(0, MAX_HITS)
    .map(({ url, title, content, description }) => ({ url, title, text: content || description }));
}

/** Makes one search, and throws a `SettingError` unless it works. Says what it saw. */
export async function trySearch(env: Environment): Promise<string> {
  const service = searchServiceOf(env);
  if (!service) throw new SettingError("Give the address of a SearXNG server, or a key of Brave's.");
  const found = await search(service, { words: "git" }).catch((error: unknown) => {
    throw error instanceof ToolError ? new SettingError(error.message) : error;
  });
  if (found.length === 0) throw new SettingError(`${service.name} found nothing for "git". Check its engines.`);
  return `${service.name} answered a search.`;
}
