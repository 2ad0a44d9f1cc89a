import type { Feature } from "../../workers/feature/feature.ts";
import { orderErasure } from "./orders.ts";
import { erasureWorker } from "./worker.ts";

/** Erases forgotten and deleted words wherever they were copied. */
export const erasure: Feature = {
  workers: [erasureWorker],
  async onStored(tx, events) {
    for (const { eventId, kind } of events)
      if (kind === "deletion" || kind === "edit") await orderErasure(tx, { kind, eventIds: [eventId] });
  },
  onForget: (tx, forgotten) => orderErasure(tx, { kind: "memory", ...forgotten }),
};
