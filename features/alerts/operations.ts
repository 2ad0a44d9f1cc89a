import { z } from "zod";
import { AlertState } from "../../core/database/generated/enums.ts";
import { byId } from "../../workers/feature/input.ts";
import { action, query, type StoreCall } from "../../workers/feature/operation.ts";
import { next, pageArgs, pageOf, pageQuery } from "../../workers/operations/paging.ts";
import { acknowledgeAlert, getAlert, listAlerts } from "./alerts.ts";

const text = z.string();

const alert = z.object({
  id: text,
  title: text,
  evidence: text,
  state: z.enum(AlertState),
  actions: z.array(z.object({ at: text, text })).describe("What Heddle did about it, oldest first."),
  count: z.int(),
  checked: z.boolean().describe("It closes when a check finds its fault gone, and not after a quiet day."),
  acknowledgedBy: text.nullable(),
  createdAt: z.date(),
  openedAt: z.date(),
  updatedAt: z.date().describe("When its fault was last seen."),
  closedAt: z.date().nullable(),
});

// Evidence can quote any Thread, so neither a viewer nor the scope `read` sees it.
export const alertOperations = {
  list: query(
    {
      needs: "operator",
      api: { route: "GET /alerts", scope: "admin", summary: "List Alerts, the last seen first" },
      input: pageQuery.extend({ state: z.enum([...Object.values(AlertState), "unclosed"]).optional() }),
      returns: z.object({ alerts: z.array(alert), next }),
    },
    async ({ services }: StoreCall, { state, ...page }) => {
      const states: AlertState[] | undefined = state === "unclosed" ? ["open", "acknowledged"] : state && [state];
      const { items, next } = pageOf(await listAlerts(services.store.db, { states, ...pageArgs(page) }), page);
      return { alerts: items, next };
    },
  ),
  get: query(
    {
      needs: "operator",
      api: { route: "GET /alerts/:id", scope: "admin", summary: "Get an Alert" },
      input: byId,
      returns: alert,
    },
    ({ services }, { id }) => getAlert(services.store.db, id),
  ),
  acknowledge: action(
    {
      needs: "operator",
      api: { route: "POST /alerts/:id/acknowledge", scope: "admin", summary: "Say that an Alert is in hand" },
      input: byId,
      returns: alert,
      says: ({ state, acknowledgedBy }) =>
        state === "closed" ? "It has closed already." : `Acknowledged by ${acknowledgedBy}.`,
    },
    ({ services, caller }: StoreCall, { id }) => acknowledgeAlert(services.store, id, caller.actor),
  ),
};
