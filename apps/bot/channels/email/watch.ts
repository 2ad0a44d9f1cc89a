import type { ImapFlow } from "imapflow";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { backoffMs, DAY_MS, HOUR_MS, MINUTE_MS, rest, SECOND_MS } from "../../../../core/time.ts";
import { type Cursor, ensureCursor, saveCursor } from "./cursor.ts";
import { INBOX, search, withImap } from "./imap.ts";
import { type Receiver, take } from "./receive.ts";

/** IDLE tells of new mail at once. Looking besides finds a connection that has died in silence. */
const LOOK_EVERY_MS = 30 * SECOND_MS;
/** Longer than a mail waits for DNS, or than two clocks differ. */
const OVERLAP_MS = 6 * HOUR_MS;

/** Takes each new mail of the inbox, until the signal aborts. */
export async function watch(receiver: Receiver, signal: AbortSignal): Promise<void> {
  const { host, account } = receiver;
  let failures = 0;
  while (!signal.aborted) {
    try {
      await withImap(account, signal, (client) => follow(receiver, client, () => (failures = 0)));
    } catch (err) {
      if (signal.aborted) return;
      const isRefused = err instanceof OutsideError && !err.isPassing;
      if (isRefused) host.log.error({ err }, err.message);
      else
        host.log.warn(
          { err },
          `The mail of ${account.address} could not be fetched or stored, and will be tried again`,
        );
      // Services lock an account that is tried too often with a wrong password.
      await rest(isRefused ? 5 * MINUTE_MS : Math.min(backoffMs(++failures), MINUTE_MS), signal);
    }
  }
}

async function follow(receiver: Receiver, client: ImapFlow, onProgress: () => unknown): Promise<never> {
  const { host, account } = receiver;
  const { uidValidity, uidNext } = await client.mailboxOpen(INBOX, { readOnly: account.isShared });
  let cursor = await ensureCursor(host, account);
  const save = (change: Partial<Cursor>) => saveCursor(host, account, (cursor = { ...cursor, ...change }));
  const validity = String(uidValidity);
  if (cursor.validity !== validity)
    await save({ validity, uid: uidNext - 1, waiting: await recent(client, cursor, uidNext) });

  let news = new AbortController();
  client.on("exists", () => news.abort()).on("close", () => news.abort());
  /** When each mail that had to wait is next tried. */
  const retries = new Map<number, { at: number; count: number }>();
  for (;;) {
    news = new AbortController();
    const checkedAt = Date.now();
    // A range that ends in * always has the last mail.
    const fresh = (await search(client, { uid: `${cursor.uid + 1}:*` })).filter((uid) => uid > cursor.uid);
    const due = cursor.waiting.filter((uid) => (retries.get(uid)?.at ?? 0) <= checkedAt);
    for (const uid of [...due, ...fresh].sort((one, other) => one - other)) {
      const isDone = await take(receiver, client, cursor, uid);
      const count = (retries.get(uid)?.count ?? 0) + 1;
      if (isDone) retries.delete(uid);
      else retries.set(uid, { count, at: Date.now() + backoffMs(count + 1) });
      const others = cursor.waiting.filter((each) => each !== uid);
      await save({ uid: Math.max(uid, cursor.uid), waiting: isDone ? others : [...others, uid] });
    }
    if (checkedAt - cursor.checkedAt > 10 * MINUTE_MS) await save({ checkedAt });
    onProgress();
    if (news.signal.aborted) continue;
    // The next command ends it.
    client.idle().catch(() => {});
    await rest(Math.min(LOOK_EVERY_MS, ...[...retries.values()].map(({ at }) => at - Date.now())), news.signal);
  }
}

/** Where UIDs mean nothing, at first and once they were given anew, dates say what may not have been taken yet. */
async function recent(client: ImapFlow, { since, checkedAt }: Cursor, uidNext: number): Promise<number[]> {
  const from = Math.max(since, checkedAt - OVERLAP_MS);
  const uids = await search(client, { since: new Date(from - DAY_MS) });
  if (uids.length === 0) return [];
  const mails = await client.fetchAll(`${uids[0]}:*`, { internalDate: true, envelope: true }, { uid: true });
  // A move to another server can date every mail anew, though not its header.
  return mails
    .filter(({ internalDate }) => Number(new Date(internalDate ?? 0)) >= from)
    .filter(({ uid, envelope }) => uid < uidNext && !(Number(envelope?.date) < from - DAY_MS))
    .map(({ uid }) => uid);
}
