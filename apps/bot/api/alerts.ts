import { z } from "zod";
import { listHealth } from "../../../core/health/health.ts";
import { acknowledgeAlert, getAlert, listAlerts } from "../../../features/alerts/alerts.ts";
import { listBulletins } from "../../../features/watchdog/bulletins.ts";
import { byId } from "../../../workers/feature/input.ts";
import { next, pageArgs, pageOf, pageQuery } from "../../../workers/operations/paging.ts";
import { route } from "./route.ts";

const [text, count] = [z.string(), z.int()];
const state = z.enum(["open", "acknowledged", "closed"]);

const alert = z.object({
  id: text,
  title: text,
  evidence: text,
  state,
  actions: z.array(z.object({ at: text, text })).describe("What Heddle did about it, oldest first."),
  count,
  acknowledgedBy: text.nullable(),
  createdAt: z.date(),
  openedAt: z.date(),
  updatedAt: z.date().describe("When its fault was last seen."),
  closedAt: z.date().nullable(),
});

const bulletin = z.object({
  id: text,
  from: z.date(),
  to: z.date(),
  text,
  figures: z.object({
    load: z.object({ events: count, turns: count, sessions: count, replies: count }),
    failures: z.object({ sessions: count, effects: count, modelCalls: count, alerts: count }),
    spend: z.object({ calls: count, tokens: count, usd: z.number(), hasUnpriced: z.boolean().optional() }),
    waiting: z.object({ approvals: count, questions: count, alerts: count }),
  }),
});

const check = z.object({ kind: text, name: text, ok: z.boolean(), detail: text, since: z.date(), checkedAt: z.date() });

// Evidence can quote a private Thread, so the scope `read` is not enough for it.
export const alertRoutes = [
  route(
    "GET /alerts",
    {
      scope: "admin",
      summary: "List Alerts, the last seen first",
      query: pageQuery.extend({ state: state.optional() }),
      returns: z.object({ alerts: z.array(alert), next }),
    },
    async ({ services, query }) => {
      const rows = await listAlerts(services.store.db, { states: query.state && [query.state], ...pageArgs(query) });
      const { items, next } = pageOf(rows, query);
      return { alerts: items, next };
    },
  ),
  route(
    "GET /alerts/:id",
    { scope: "admin", summary: "Get an Alert", params: byId, returns: alert },
    ({ services, params }) => getAlert(services.store.db, params.id),
  ),
  route(
    "POST /alerts/:id/acknowledge",
    { scope: "admin", summary: "Say that an Alert is in hand", params: byId, returns: alert },
    ({ services, params, caller }) => acknowledgeAlert(services.store, params.id, caller.actor),
  ),
  route(
    "GET /bulletins",
    {
      scope: "read",
      summary: "List Bulletins, the latest first",
      query: pageQuery,
      returns: z.object({ bulletins: z.array(bulletin), next }),
    },
    async ({ services, query }) => {
      const { items, next } = pageOf(await listBulletins(services.store.db, pageArgs(query)), query);
      return { bulletins: items, next };
    },
  ),
  route(
    "GET /health",
    {
      scope: "admin",
      summary: "List processes, queues, Channels, model servers and Runners, as last checked",
      returns: z.object({ checks: z.array(check) }),
    },
    async ({ services }) => ({ checks: await listHealth(services.store.db) }),
  ),
];
