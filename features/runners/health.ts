import type { Db } from "../../core/database/client.ts";
import { ok, warn } from "../../core/health/check.ts";
import { isOnline, listRunners } from "./runners.ts";

export const healthOfRunners = async (db: Db) =>
  (await listRunners(db))
    .filter(({ hash }) => hash !== null)
    .map((runner) => {
      const fault = isOnline(runner) ? runner.fault : "It is not connected.";
      return { kind: "runner" as const, name: runner.name, ok: !fault, detail: fault ?? "Connected." };
    });

export const checkRunners = async (db: Db) =>
  (await listRunners(db))
    .filter((each) => isOnline(each) && !each.isLocal)
    .map(({ name, fault }) =>
      fault
        ? warn("runner", `${name} is online, but ${fault}.`, "Run `heddle doctor sandbox` on its machine.")
        : ok("runner", `${name} is online, with a sandbox.`),
    );
