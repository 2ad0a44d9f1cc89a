import { AsyncLocalStorage } from "node:async_hooks";

const current = new AsyncLocalStorage<{ isBehind: boolean; isSpare?: true }>();

/** Says whether `work` is for a stranger. If so, it gives way at every limit that it meets, however deep down. */
export const behindIf = <Result>(isForStranger: boolean, work: () => Result): Result =>
  current.run({ isBehind: isForStranger }, work);

export const isBehind = (): boolean => current.getStore()?.isBehind ?? false;

/** For the writes of a status or a draft, which leave room for the answer that they stand for. */
export const sparingly = <Result>(work: () => Result): Result =>
  current.run({ isBehind: isBehind(), isSpare: true }, work);

export const isSpare = (): boolean => current.getStore()?.isSpare ?? false;

/** What strangers may hold at once of so many workers or slots. */
export const strangersShareOf = (concurrency: number): number => Math.ceil(concurrency / 4);
