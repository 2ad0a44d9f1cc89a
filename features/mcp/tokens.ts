import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/plugins/calls.ts";
import { SECOND_MS } from "../../core/time.ts";
import { mustSignIn, NotDoneError } from "./errors.ts";
import type { Grant } from "./oauth.ts";
import { auditServer, changeStored, findRow, type Keeper, openRow, type Stored } from "./stored.ts";

const LOOK_EVERY_MS = 100;

/** Gives a token that should work, and another one if the server has `refused` that. */
export type TokenSource = (refused?: string) => Promise<string>;

/** It reads the database each time, since any process may have renewed the grant. */
export const tokenSource =
  (keeper: Keeper, name: string, grantId?: string): TokenSource =>
  async (refused) => {
    let due: string | undefined;
    for (;;) {
      const row = await findRow(keeper.services.store.db, name);
      const stored = row && openRow(keeper, row);
      if (stored?.lapse) throw mustSignIn(`Its sign-in has expired or was revoked (${stored.lapse})`);
      if (!grantId) throw mustSignIn("Nobody has signed in to it");
      const grant = stored?.grant;
      // Another grant may be for another address.
      if (!row || !stored || grant?.id !== grantId) throw new NotDoneError("An admin has just changed it. Try again.");

      const { accessToken, refreshToken, renewAt = Number.POSITIVE_INFINITY } = grant;
      const isRefused = accessToken === refused;
      // A server may renew a token by giving the same one again.
      const isRenewed = due !== undefined && due !== turnOf(grant);
      if (isRenewed || !(isRefused || (refreshToken && renewAt <= Date.now()))) return accessToken;
      due = turnOf(grant);
      if (!(await claim(keeper, row))) await sleep(LOOK_EVERY_MS);
      else {
        const fault = await renew(keeper, name, stored, grant).then(() => undefined, messageOf);
        if (fault === undefined) due = "";
        else if (isRefused) throw new NotDoneError(`Its sign-in cannot be renewed just now: ${fault}`);
        else return accessToken;
      }
    }
  };

const turnOf = ({ accessToken, refreshToken, renewAt }: Grant) => `${accessToken} ${refreshToken} ${renewAt}`;

/** A refresh token may work only once, so only one process may use it, and only while it is the latest. */
async function claim({ services }: Keeper, { name, sealed }: { name: string; sealed: Uint8Array }): Promise<boolean> {
  const claimed = await services.store.db.$executeRaw`
    UPDATE "McpServer" SET "renewingUntil" = now() + interval '40 s'
    WHERE name = ${name} AND sealed = ${sealed} AND ("renewingUntil" IS NULL OR "renewingUntil" < now())`;
  return claimed > 0;
}

const renewals = new Set<Promise<unknown>>();

/** A process that stopped between a renewal and its storing would lose the sign-in for all. */
export const renewalsDone = () => Promise.allSettled(renewals);

function renew(keeper: Keeper, name: string, { entered }: Stored, grant: Grant): Promise<void> {
  async function work(): Promise<void> {
    const { refresh } = await import("./oauth.ts");
    const { refreshToken } = grant;
    const renewed = refreshToken ? await refresh(entered, grant, refreshToken) : "it cannot be renewed";
    const keep = () =>
      changeStored(keeper, name, async (stored, db) => {
        if (!stored?.grant || turnOf(stored.grant) !== turnOf(grant)) return undefined;
        if (typeof renewed !== "string") return { ...stored, grant: renewed };
        await auditServer(db, name, "lapsed", null);
        return { ...stored, grant: undefined, lapse: keeper.services.redact(renewed) };
      });
    // The new refresh token is nowhere else, so one lost connection to the database must not lose it.
    await keep().catch(() => sleep(2 * SECOND_MS).then(keep));
  }
  const release = () =>
    keeper.services.store.db.mcpServer.updateMany({ where: { name }, data: { renewingUntil: null } });
  const renewal = work().finally(release);
  renewals.add(renewal);
  return renewal.finally(() => renewals.delete(renewal));
}
