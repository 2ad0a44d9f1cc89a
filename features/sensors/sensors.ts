import { alertAdmins } from "../../core/alerts/alerts.ts";
import type { Tx } from "../../core/database/store.ts";
import { createEffect } from "../../core/effects/effects.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import type { Event } from "../../core/events/event.ts";
import { outside } from "../../core/events/exposure.ts";
import { insertEvent } from "../../core/events/intake.ts";
import { joinPlace } from "../../core/places/places.ts";
import { redactAll } from "../../core/secrets/redact.ts";
import type { Services } from "../../core/services.ts";
import { clip, codeBlock, paragraphs } from "../../core/text.ts";
import { ensureChatThread, storedThread, type Thread } from "../../core/threads/threads.ts";
import { fromNow, HOUR_MS, MINUTE_MS } from "../../core/time.ts";
import type { Decision } from "../../policies/admission.ts";
import type { Policy } from "../../policies/schema.ts";
import { type Sensor, sensorNamed } from "../../policies/sensors.ts";
import type { Reading } from "./readings.ts";

const MAX_KEPT_LENGTH = 50_000;
const MAX_POSTED_LENGTH = 2000;

export const nowhere = (name: string, { thread }: Sensor): string =>
  `Heddle is not in ${thread}. Add it there, or change sensors.${name}.thread in the policy.`;

/** Where Heddle is not there, admins are told. Call it outside a transaction. */
export async function threadOfSensor(services: Services, name: string, sensor: Sensor): Promise<Thread | undefined> {
  const thread = await findThread(services, sensor.thread).catch((error: unknown) => {
    if (error instanceof OutsideError && error.kind === "not_found") return undefined;
    throw error;
  });
  const title = `The sensor ${name} has nowhere to report`;
  if (!thread) await alertAdmins(services, { key: `sensor:${name}`, title, evidence: nowhere(name, sensor) });
  return thread;
}

async function findThread({ store: { db }, channels }: Services, given: string): Promise<Thread | undefined> {
  if (given.startsWith("thr_"))
    return (await db.thread.findUnique({ where: { id: given }, include: { place: true } })) ?? undefined;
  const [, channel = "", name = "", number] = /^([^:]+):(.+?)(?:#(\d+))?$/.exec(given) ?? [];
  const forge = channels.get(channel)?.forge;
  const named = { channel, name: { equals: name, mode: "insensitive" }, joined: true } as const;
  if (!forge) {
    const OR = [{ id: given }, { ...named, hasUniqueName: true, owner: null }];
    const place = await db.place.findFirst({ where: { OR, joined: true }, orderBy: { asOf: "desc" } });
    return place ? ensureChatThread(db, place) : undefined;
  }
  const where = { place: named, number: Number(number), parentId: null };
  const known = await db.thread.findFirst({ where, include: { place: true } });
  if (known) return known;
  const repository = await forge.describe(name);
  const item = repository && (await forge.item(await joinPlace(db, repository), Number(number)));
  return item && storedThread(db, item.thread);
}

/** What is said again within the hour is a repeat. After that it is news: an alert that still fires, a nightly job. */
export function storeReading(services: Services, name: string, sensor: Sensor, thread: Thread, reading: Reading) {
  const { store, redact } = services;
  const actor = { id: `sensor:${name}`, name, kind: "bot" } as const;
  const identity = `${actor.id}:${reading.identity}`;
  return store.transaction(async ({ db, wake }): Promise<{ eventId: string; isRepeat: boolean } | undefined> => {
    await db.$executeRaw`SELECT FROM "Thread" WHERE id = ${thread.id} FOR NO KEY UPDATE`;
    const since = (ms: number) => ({ threadId: thread.id, actor: actor.id, sentAt: { gt: fromNow(-ms) } });
    const same = reading.isOnce ? { key: identity } : { ...since(HOUR_MS), key: { startsWith: identity } };
    const earlier = await db.event.findFirst({ where: same });
    if (earlier) return { eventId: earlier.id, isRepeat: true };
    if ((await db.event.count({ where: since(MINUTE_MS) })) >= sensor.per_minute) return;

    const text = clip(redact(reading.text), MAX_KEPT_LENGTH);
    const key = reading.isOnce ? identity : `${identity}:${Date.now()}`;
    const event = { key, channel: thread.place.channel, kind: "sensor" as const, actor };
    const details = redactAll(reading.details, redact);
    const eventId = await insertEvent(db, { ...event, text, details, sentAt: new Date() }, thread.id);
    if (!eventId) throw new Error(`The Event ${event.key} is stored already`);
    wake("admission", thread.id);
    return { eventId, isRepeat: false };
  });
}

/** Shows a sensor's Event unless the policy or `mute` says to ignore it. Its words are data, and so can ping nobody. */
export async function postReading(tx: Tx, policy: Policy, thread: Thread, event: Event, { outcome, rule }: Decision) {
  const sensor = event.kind === "sensor" ? sensorNamed(policy.sensors, event.actorName) : undefined;
  const isHeard = outcome !== "ignore" || ["sensor", "reply-limit", "stranger-limit"].includes(rule);
  if (!sensor?.post || !isHeard || thread.muted) return;
  const text = paragraphs(`From the sensor **${event.actorName}**:`, codeBlock(clip(event.text, MAX_POSTED_LENGTH)));
  const origin = { thread, eventId: event.id, requester: null, exposure: outside("bot") };
  await createEffect(tx, origin, { kind: "message", text }, { unasked: !sensor.urgent });
}
