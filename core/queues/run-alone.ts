import { setTimeout as sleep } from "node:timers/promises";
import type { Db } from "../database/client.ts";
import type { Log } from "../logs/log.ts";
import { claimAlone, LEASE_MS, release, renew } from "./leases.ts";

/** Keeps `work` running on exactly one of the processes that ask for it. Returns a function that stops it here. */
export function runAlone(db: Db, log: Log, name: string, work: (signal: AbortSignal) => Promise<void>) {
  const stopping = new AbortController();

  async function takeTurn(): Promise<void> {
    const held = await claimAlone(db, name);
    if (!held) return;
    const turn = new AbortController();
    const end = () => turn.abort();
    stopping.signal.addEventListener("abort", end);
    const renewal = setInterval(() => void renew(db, held).then((kept) => kept || end(), end), LEASE_MS / 4);
    try {
      if (!stopping.signal.aborted) await work(turn.signal);
    } finally {
      clearInterval(renewal);
      stopping.signal.removeEventListener("abort", end);
      await release(db, held);
    }
  }

  async function keepTrying(): Promise<void> {
    const { signal } = stopping;
    while (!signal.aborted) {
      await takeTurn().catch(
        (err: unknown) => signal.aborted || log.warn({ err }, `${name} failed, and will start again`),
      );
      await sleep(LEASE_MS / 4, undefined, { signal }).catch(() => {});
    }
  }

  const running = keepTrying();
  return (): Promise<void> => {
    stopping.abort();
    return running;
  };
}
