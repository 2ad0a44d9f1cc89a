import { stream } from "hono/streaming";
import { z } from "zod";
import { exportAudit } from "../../../core/audit/export.ts";
import { listSpending } from "../../../core/budgets/budgets.ts";
import { findReceipts } from "../../../core/effects/receipts.ts";
import { setPaused } from "../../../core/policy/pause.ts";
import type { Services } from "../../../core/services.ts";
import { type Call, route } from "./route.ts";

const [text, maybeText] = [z.string(), z.string().nullable()];

const spending = z.object({
  budget: text.describe("`total`, `strangers`, or `person` or `place` with an id."),
  period: text.describe("A day or a month, in UTC."),
  tokens: z.number(),
  usd: z.number(),
  hasUnpriced: z.boolean().describe("Whether `usd` leaves out calls of a model that had no price."),
  ceiling: z.object({ tokens: z.number(), usd: z.number().optional() }).nullable(),
});

const receipt = z.object({
  event: z.object({ id: text, kind: text, actor: text, url: maybeText, threadId: maybeText, sentAt: z.date() }),
  outcome: maybeText,
  rule: maybeText,
  policyVersion: z.int().nullable(),
  reason: text,
  workers: z.array(z.object({ id: text, role: text, state: text })),
  cost: z.object({ calls: z.int(), tokens: z.int(), usd: z.number().nullable() }),
  effects: z.array(z.object({ id: text, kind: text, state: text, url: maybeText, error: maybeText })),
});

const pause = z.object({ paused: z.boolean(), author: text.optional(), since: z.date().optional() });

async function readPause({ store }: Services) {
  const row = await store.db.pause.findFirst();
  return { paused: row !== null, ...row };
}

const setting =
  (paused: boolean) =>
  async ({ services, caller }: Call) => {
    await setPaused(services.store, paused, caller.actor);
    return readPause(services);
  };

export const operationRoutes = [
  route(
    "GET /budgets",
    {
      scope: "read",
      summary: "List today's and this month's spending",
      returns: z.object({ budgets: z.array(spending) }),
    },
    async ({ services }) => ({ budgets: await listSpending(services.store.db, services.live.policy) }),
  ),
  route("GET /pause", { scope: "read", summary: "See whether Heddle is paused", returns: pause }, ({ services }) =>
    readPause(services),
  ),
  route("POST /pause", { scope: "admin", summary: "Pause all work", returns: pause }, setting(true)),
  route("POST /resume", { scope: "admin", summary: "Resume work", returns: pause }, setting(false)),
  route(
    "GET /explain",
    {
      scope: "admin",
      summary: "See what became of an Event, and why",
      query: z.strictObject({ event: text.min(1).describe("Its id or link.") }),
      returns: z.object({ receipts: z.array(receipt) }),
    },
    async ({ services, query }) => ({ receipts: await findReceipts(services.store.db, query.event) }),
  ),
  route(
    "GET /audit/export",
    { scope: "read", summary: "Export the audit record as JSON lines", returns: "application/jsonl" },
    async ({ services, auditKeys, http }) => {
      const batches = await exportAudit(services.store, auditKeys);
      http.header("content-type", "application/jsonl");
      return stream(
        http,
        async (body) => {
          for await (const batch of batches) if ((await body.write(batch)).aborted) break;
        },
        async (err) => services.log.error({ err }, "An audit export broke off"),
      );
    },
  ),
];
