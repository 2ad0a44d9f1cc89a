import type { Sql } from "../database/sql.ts";
import { onlyLinking } from "../links/loose.ts";
import type { Log } from "../logs/log.ts";
import type { Redact } from "../secrets/redact.ts";
import { clip, paragraphs } from "../text.ts";

/** An Alert's opening or closing, fit to be sent. */
export type News = { key: string; state: "open" | "closed"; title: string; body: string };

/** Sends it at once, with no queue and no Effect. Throws if it reached nobody. */
export type Pager = (news: News) => Promise<unknown>;

type Untold = Omit<News, "body"> & { id: string; evidence: string; done: string | null };

/** `told` is of admins' DMs, and `posted` of the webhook. */
type Way = "told" | "posted";

const MAX_EVIDENCE_LENGTH = 2000;
const TIMEOUT_MS = 10_000;

export function toNews({ key, state, title, evidence, done }: Omit<Untold, "id">, redact: Redact): News {
  if (state === "closed") return { key, state, title: redact(`Cleared: ${title}`), body: "" };
  return { key, state, title: redact(title), body: paragraphs(clip(redact(evidence), MAX_EVIDENCE_LENGTH), done) };
}

/**
 * Marks as told, and returns, the oldest change that has not gone this way and is at least `ageMs` old.
 * Of all the processes that ask, one gets it.
 */
export async function takeUntold(sql: Sql, way: Way, { id = null as string | null, ageMs = 0 } = {}) {
  const [untold] = await sql<Untold>`
    WITH change AS (
      SELECT id, (CASE WHEN state = 'closed' THEN 'closed' ELSE 'open' END)::"AlertState" AS state FROM "Alert"
      WHERE (state = 'closed') <> (CASE WHEN ${way} = 'told' THEN told ELSE posted END = 'closed')
        AND id = coalesce(${id}, id) AND coalesce("closedAt", "openedAt") <= clock_timestamp() - (${ageMs} - 1) * interval '1 ms'
      ORDER BY "openedAt" LIMIT 1 FOR UPDATE)
    UPDATE "Alert" alert SET told = CASE WHEN ${way} = 'told' THEN change.state ELSE told END,
      posted = CASE WHEN ${way} = 'posted' THEN change.state ELSE posted END
    FROM change WHERE alert.id = change.id
    RETURNING alert.id, key, change.state::text, title, evidence, actions -> -1 ->> 'text' AS done`;
  return untold;
}

async function putBack(sql: Sql, way: Way, { id, state }: Untold): Promise<void> {
  const before = state === "open" ? "closed" : "open";
  await sql`
    UPDATE "Alert" SET told = CASE WHEN ${way} = 'told' THEN ${before}::"AlertState" ELSE told END,
      posted = CASE WHEN ${way} = 'posted' THEN ${before}::"AlertState" ELSE posted END
    WHERE id = ${id}`;
}

type AlertSender = { sql: Sql; log: Log; redact: Redact; retryMs: number };

const MAX_PAGES_A_ROUND = 5;

/** Returns a function that pages what is untold. After a failure it does nothing for `retryMs`. */
export function createAlertSender({ sql, log, redact, retryMs }: AlertSender, way: Way, page: Pager) {
  let restUntil = 0;
  return async (ageMs = 0): Promise<void> => {
    for (let pages = 0; pages < MAX_PAGES_A_ROUND && Date.now() >= restUntil; pages++) {
      const untold = await takeUntold(sql, way, { ageMs });
      if (!untold) return;
      await page(toNews(untold, redact)).catch((err: unknown) => {
        log.warn({ err, alertId: untold.id }, "Could not page admins, and will try again");
        restUntil = Date.now() + retryMs;
        return putBack(sql, way, untold);
      });
    }
  };
}

/** Sends a form as a form, and anything else as JSON. The address may hold a secret, so an error names only its host. */
export async function post(url: string, body: object, headers = {}): Promise<string> {
  const { host } = new URL(url);
  const isForm = body instanceof URLSearchParams;
  const response = await fetch(url, {
    method: "POST",
    headers: isForm ? headers : { "content-type": "application/json", ...headers },
    body: isForm ? body : JSON.stringify(body),
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => Promise.reject(new Error(`${host} did not answer`)));
  const text = await response.text();
  if (!response.ok) throw new Error(`${host} answered with status ${response.status}`);
  return text;
}

/** An Alert can quote a model, and a page goes where the rule for links cannot be asked, so it has none. */
export const asPlainText = ({ title, body }: News): string =>
  onlyLinking(paragraphs(`Heddle: ${title}`, body), new Set());

/** Slack and its like read these three as markup, with which others' words could call a whole channel. */
export const asChatText = (news: News): string =>
  asPlainText(news).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const webhookPager =
  (url: string): Pager =>
  (news) =>
    post(url, { ...news, text: asChatText(news) });
