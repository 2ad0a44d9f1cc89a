import type { Db } from "../database/client.ts";
import { LEASE_MS } from "../database/wakes.ts";
import type { Log } from "../logs/log.ts";
import { inBackground, repeat } from "../time.ts";
import { claimAlone, release, renew } from "./leases.ts";

/** Keeps `work` running on exactly one of the processes that ask for it. Returns a function that stops it here. */
export function runAlone(db: Db, log: Log, name: string, work: (signal: AbortSignal) => Promise<void>) {
  async function takeTurn(stopping: AbortSignal): Promise<void> {
    const held = await claimAlone(db, name);
    if (!held) return;
    const turn = new AbortController();
    const end = () => turn.abort();
    stopping.addEventListener("abort", end);
    const renewal = setInterval(() => void renew(db, held).then((kept) => kept || end(), end), LEASE_MS / 4);
    try {
      if (!stopping.aborted) await work(turn.signal);
    } finally {
      clearInterval(renewal);
      stopping.removeEventListener("abort", end);
      await release(db, held);
    }
  }

  return inBackground((signal) => {
    const failed = (err: unknown) => signal.aborted || log.warn({ err }, `${name} failed, and will start again`);
    return repeat(LEASE_MS / 4, signal, () => takeTurn(signal).catch(failed));
  });
}
