import { getDefaultResultOrder, setDefaultResultOrder } from "node:dns";
import { getDefaultAutoSelectFamilyAttemptTimeout, setDefaultAutoSelectFamilyAttemptTimeout } from "node:net";

/** Long enough for a satellite link, and for a first packet that is lost and sent again. */
const ATTEMPT_MS = 2500;

/**
 * Node drops an address that has not connected in a quarter of a second, and tries the next. On a slow link with
 * broken IPv6 it so drops the only ones that work. With more patience a dead address costs more, so IPv4 goes first.
 * This holds for every connection of the process.
 */
export function connectPatiently(): void {
  setDefaultAutoSelectFamilyAttemptTimeout(Math.max(ATTEMPT_MS, getDefaultAutoSelectFamilyAttemptTimeout()));
  if (getDefaultResultOrder() === "verbatim") setDefaultResultOrder("ipv4first");
}
