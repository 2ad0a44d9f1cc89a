import { setTimeout as sleep } from "node:timers/promises";
import type { Lease, Worker } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { LIVE } from "../../core/sessions/sessions.ts";
import { fromNow, SECOND_MS } from "../../core/time.ts";
import { catchUp } from "../recall/index.ts";
import { Copies } from "./copies.ts";
import { eraseEditedOut } from "./edits.ts";
import { eraseDeleted, eraseTold } from "./messages.ts";
import type { Erasure } from "./orders.ts";
import { dropKeys } from "./tokens.ts";
import { wantedBy } from "./trail.ts";
import { listHidden, maskStored } from "./upgrade.ts";

const TURN_PATIENCE_MS = 10 * SECOND_MS;

/** Erases words from the messages that held them, and then from each copy. It calls no model. */
export function erasureWorker(services: Services): Worker {
  const { db } = services.store;
  return {
    queue: "erasure",
    concurrency: 2,
    hasStrangersLane: true,

    async run(lease) {
      const erasure = await db.erasure.findUnique({ where: { id: lease.id } });
      const isDone =
        !erasure || (await (erasure.kind === "upgrade" ? upgrade : carryOut)(services, inTurn(lease), erasure));
      return isDone ? undefined : fromNow(SECOND_MS);
    },

    // Admins have their Alert, and it is never given up.
    async setAside() {},
  };
}

/** Two Erasures that rewrote one text at once would each put back the other's words. */
const inTurn = (lease: Lease): Lease => ({
  ...lease,
  transaction: (work) =>
    lease.transaction(async (tx) => {
      await tx.db.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('erasure'))`;
      return work(tx);
    }),
});

/** Says whether it is done. */
async function carryOut(services: Services, lease: Lease, ordered: Erasure): Promise<boolean> {
  await awaitTurn(services, ordered);
  const erasure = ordered.isBegun ? ordered : await begin(services, lease, ordered);
  const copies = erasure.texts.length > 0 && new Copies(services, lease, erasure, await wantedBy(services, erasure));
  const isDone = !copies || (await copies.erase());
  await catchUp(services);
  dropKeys();
  if (isDone) await lease.transaction(({ db }) => db.erasure.delete({ where: { id: erasure.id } }));
  lease.progressed();
  return isDone;
}

/** One at a time, so that however many there are, what is forgotten today does not wait behind them. */
async function upgrade(services: Services, lease: Lease, { id, isBegun }: Erasure): Promise<boolean> {
  if (!isBegun) {
    await maskStored(services, lease);
    await listHidden(services, lease);
  }
  for (const erasure of await services.store.db.erasure.findMany({ where: { id: { startsWith: id, not: id } } }))
    if (!(await carryOut(services, lease, erasure))) return false;
  await lease.transaction(({ db }) => db.erasure.delete({ where: { id } }));
  return true;
}

/** The work that asked is about to answer. Interrupted, it would call its model again, and lose an Approval half used. */
async function awaitTurn({ store: { db } }: Services, { turnId }: Erasure): Promise<void> {
  const until = Date.now() + TURN_PATIENCE_MS;
  const isLive = async (id: string) =>
    (await db.turn.count({ where: { id, endedAt: null } })) > 0 ||
    (await db.session.count({ where: { id, state: { in: LIVE } } })) > 0;
  while (turnId && Date.now() < until && (await isLive(turnId))) await sleep(20);
}

async function begin(services: Services, lease: Lease, erasure: Erasure): Promise<Erasure> {
  const wanted = erasure.kind === "memory" && (await wantedBy(services, erasure));
  return lease.transaction(async (tx) => {
    const eraseTakenBack = erasure.kind === "edit" ? eraseEditedOut : eraseDeleted;
    const leads = await (wanted ? eraseTold(tx, erasure, wanted) : eraseTakenBack(tx, erasure));
    return tx.db.erasure.update({ where: { id: erasure.id }, data: { ...leads, isBegun: true } });
  });
}
