import { DAY_MS, SECOND_MS } from "../../core/time.ts";

export const midnight = (daysAgo = 0) => new Date((Math.floor(Date.now() / DAY_MS) - daysAgo) * DAY_MS);

export const rows = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));

/**
 * Stores 150 requests at `start`. The first 149 are answered after 149, 148 … 1 seconds, and the last never, so the
 * median is 75 s and the 90th percentile 134.2 s. The latest 100 alone would give 50 s.
 */
export async function storeRequests(db, threadId, start, day = "day") {
  const after = (ms) => new Date(Number(start) + ms);
  const of = (n) => ({ threadId, eventId: `evt_${day}${n}`, createdAt: after(n) });
  const said = { channel: "github", kind: "message", actor: "github:ada", actorName: "ada", actorKind: "person" };
  await db.event.createMany({
    data: rows(150, (n) => ({
      ...said,
      id: `evt_${day}${n}`,
      key: `${day}${n}`,
      threadId,
      text: "Well?",
      addressed: true,
      details: {},
      sentAt: after(n),
      receivedAt: after(n),
      outcome: "request",
      rule: "requests",
    })),
  });
  await db.turn.createMany({
    data: rows(150, (n) => ({
      ...of(n),
      id: `trn_${day}${n}`,
      requester: "github:ada",
      trust: "admin",
      endedAt: start,
    })),
  });
  const message = { content: { kind: "message", text: "Yes." }, madeBy: {}, state: "sent" };
  await db.effect.createMany({
    data: [
      ...rows(149, (n) => ({
        ...of(n),
        ...message,
        id: `eff_${day}${n}`,
        arrivedAt: after(n + (150 - n) * SECOND_MS),
      })),
      { ...of(150), ...message, id: `eff_${day}refused`, state: "failed" },
      { ...of(150), ...message, id: `eff_${day}status`, slot: "status:ses_1", arrivedAt: after(200) },
      { ...of(150), ...message, id: `eff_${day}reaction`, content: { kind: "reaction" }, state: "failed" },
    ],
  });
}
