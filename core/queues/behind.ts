import { AsyncLocalStorage } from "node:async_hooks";

const current = new AsyncLocalStorage<boolean>();

/** Says whether `work` is for a stranger. If so, it gives way at every limit that it meets, however deep down. */
export const behindIf = <Result>(isForStranger: boolean, work: () => Result): Result =>
  current.run(isForStranger, work);

export const isBehind = (): boolean => current.getStore() ?? false;

/** What strangers may hold at once of so many workers or slots. */
export const strangersShareOf = (concurrency: number): number => Math.ceil(concurrency / 4);
