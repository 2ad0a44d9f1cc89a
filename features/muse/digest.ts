import { BudgetError } from "../../core/budgets/spend.ts";
import { machineFaultOf } from "../../core/errors/machine.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { isOfTheRequest, ModelError } from "../../core/models/model.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { template } from "../../core/templates.ts";
import { fromNow, HOUR_MS } from "../../core/time.ts";
import { askModel } from "./ask.ts";
import { type Batch, beginTry, closeBatch, isOutOfTries, putOff, splitUp } from "./batches.ts";
import { keep } from "./keep.ts";
import { gatherMaterial } from "./material.ts";
import { RECORD, recordsIn } from "./record.ts";
import { noteTopic } from "./topics.ts";

const system = template("features/muse/reading.md")({});

/** Reads one batch. What it keeps commits together with the batch's end, so a crash doubles nothing. */
export async function digest(services: Services, lease: Lease, batch: Batch): Promise<void> {
  const { log, live } = services;
  const { eventIds } = batch;
  const stepOver = async () => {
    log.warn({ eventIds }, "The muse stepped over an Event that it cannot digest");
    await lease.transaction(({ db }) => closeBatch(db, batch));
  };
  if (!live.policy.muse.reads) return lease.transaction(({ db }) => closeBatch(db, batch));
  if (isOutOfTries(batch)) return stepOver();

  await lease.transaction(({ db }) => beginTry(db, batch));
  try {
    await read(services, lease, batch);
  } catch (err) {
    if (machineFaultOf(err)) await lease.transaction(({ db }) => putOff(db, batch, new Date()));
    if (!(err instanceof ModelError || err instanceof BudgetError || err instanceof OutsideError)) throw err;
    log.warn({ err, eventIds }, "The muse could not read a conversation");
    const kind = err instanceof ModelError ? err.kind : undefined;
    // A server's error may be an outage or this very text, so that try counts and the next comes later.
    if (kind === "unavailable" || err instanceof OutsideError) return;
    if (!(err instanceof ModelError && isOfTheRequest(err)))
      return lease.transaction(({ db }) => putOff(db, batch, fromNow(HOUR_MS)));
    await (eventIds.length > 1 ? lease.transaction(({ db }) => splitUp(db, batch)) : stepOver());
  }
}

async function read(services: Services, lease: Lease, batch: Batch): Promise<void> {
  const material = await gatherMaterial(services, batch);
  const event = material?.said[0];
  if (!material || !event) return lease.transaction(({ db }) => closeBatch(db, batch));

  const { tier } = services.live.policy.muse;
  const { prompt } = material;
  const answer = await askModel(services, lease, { tier, eventId: event.id, system, prompt, tools: [RECORD] });
  if (answer.cutOff)
    throw new ModelError("invalid", "the answer was cut off", "It reached the limit of output tokens.");
  await lease.transaction(async (tx) => {
    for (const recorded of recordsIn(answer)) {
      await keep(tx, material, recorded);
      if (recorded.trouble) await noteTopic(services, tx, { ...material, topic: recorded.trouble, event });
    }
    await closeBatch(tx.db, batch);
  });
}
