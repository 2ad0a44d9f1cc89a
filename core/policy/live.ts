import { parsePolicy } from "../../policies/schema.ts";
import type { Db } from "../database/client.ts";
import type { Log } from "../logs/log.ts";
import type { Live } from "../services.ts";
import { ownDollarCeilings } from "./prices.ts";
import { listRoles } from "./roles.ts";
import { getPolicyVersion } from "./versions.ts";

const POLL_EVERY_MS = 500;

async function read(db: Db) {
  const [{ version, source }, roles] = await Promise.all([getPolicyVersion(db), listRoles(db)]);
  return {
    policy: parsePolicy(source),
    dollarCeilings: ownDollarCeilings(source),
    policyVersion: version,
    roles: new Map(roles.map((role) => [role.name, role])),
  };
}

/** Versions are only ever added, so their number says whether anything is new. */
async function countVersions(db: Db): Promise<number> {
  const [{ count }] = await db.$queryRaw<[{ count: number }]>`
    SELECT ((SELECT count(*) FROM "PolicyVersion") + (SELECT count(*) FROM "RoleVersion"))::int AS count`;
  return count;
}

export async function watchLive(db: Db, log: Log): Promise<Live> {
  let seen = await countVersions(db);
  const live: Live = {
    ...(await read(db)),
    async refresh() {
      const count = await countVersions(db);
      const fresh = count > seen && (await read(db));
      if (!fresh || count <= seen) return;
      seen = count;
      Object.assign(live, fresh);
    },
    stop: () => clearInterval(poll),
  };
  const poll = setInterval(() => {
    live.refresh().catch((err: unknown) => log.debug({ err }, "Could not look for a new policy; the last one stays"));
  }, POLL_EVERY_MS);
  return live;
}
