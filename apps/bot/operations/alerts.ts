import { z } from "zod";
import { AlertState } from "../../../core/database/generated/enums.ts";
import type { Services } from "../../../core/services.ts";
import type { Alert } from "../../../features/alerts/alerts.ts";
import { acknowledgeAlert, getAlert, listAlerts } from "../../../features/alerts/alerts.ts";
import { byId } from "../../../workers/feature/input.ts";
import { action, query } from "../../../workers/feature/operation.ts";
import { pageArgs, pageOf } from "../../../workers/operations/paging.ts";

const before = z.string().optional();

const show = ({ redact }: Services, alert: Alert) => ({
  ...alert,
  key: redact(alert.key),
  title: redact(alert.title),
  evidence: redact(alert.evidence),
  actions: alert.actions.map(({ at, text }) => ({ at: new Date(at), text: redact(text) })),
});

// Evidence can quote any Thread, so viewers see none.
export const alerts = {
  list: query(
    { needs: "operator", input: z.object({ state: z.enum(AlertState).optional(), before }) },
    async ({ services }, { state, before }) => {
      const page = { limit: 50, before };
      const states: AlertState[] = state ? [state] : ["open", "acknowledged"];
      const { items, next } = pageOf(await listAlerts(services.store.db, { states, ...pageArgs(page) }), page);
      return { alerts: items.map((alert) => show(services, alert)), next, state };
    },
  ),

  get: query({ needs: "operator", input: byId }, async ({ services }, { id }) =>
    show(services, await getAlert(services.store.db, id)),
  ),

  acknowledge: action({ needs: "operator", input: byId }, async ({ services, caller }, { id }) => {
    const { state, acknowledgedBy } = await acknowledgeAlert(services.store, id, caller.actor);
    return state === "closed" ? "It has closed already." : `Acknowledged by ${acknowledgedBy}.`;
  }),
};
