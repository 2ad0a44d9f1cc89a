import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { packagePath } from "../../core/package-path.ts";
import { isolated } from "../support/product.ts";
import { ENTRIES } from "./channels/index.ts";
import { Machine } from "./fleet.ts";
import { Network } from "./network.ts";
import { type Backend, Stores } from "./stores.ts";
import { POLICY, startWorld } from "./world.ts";

const MACHINES = ["one", "two", "three"];

export type RigOptions = {
  backend: Backend;
  /** Spares the run the wait for Heddle to ask GitHub for a failed webhook. */
  adminRedelivers?: boolean;
  /** Hears each line that Heddle prints, and each fault. */
  log?: (line: string) => void;
};

export type Rig = {
  world: Awaited<ReturnType<typeof startWorld>>;
  machines: Machine[];
  network: Network;
  stores: Stores;
};

/** Starts three machines that share only their stores, and leaves nothing of them once `work` has settled. */
export async function withRig<Result>(
  { backend, adminRedelivers = false, log = () => {} }: RigOptions,
  work: (rig: Rig) => Promise<Result>,
): Promise<Result> {
  const world = await startWorld({ adminRedelivers });
  // Not under TMPDIR, which may be closed to the database's user.
  const folder = mkdtempSync("/tmp/heddle-chaos-");
  chmodSync(folder, 0o755);
  const machines = MACHINES.map((name) => new Machine(name, folder, log));
  const [network, stores] = [new Network(), new Stores(folder)];
  try {
    await stores.start(backend);
    const shared = { HEDDLE_SECRET_KEY: randomBytes(32).toString("hex"), REDIS_URL: stores.redis?.url };
    execFileSync(process.execPath, [packagePath("dist/apps/bot/main.js"), "policy", "set", "-"], {
      cwd: folder,
      env: { ...isolated(folder), ...shared, DATABASE_URL: stores.url },
      input: JSON.stringify(POLICY),
    });
    for (const machine of machines) {
      const env = { ...world.env, ...shared, DATABASE_URL: `${stores.url}?application_name=${machine.name}` };
      env.OPENAI_BASE_URL = await network.relay(machine, "model", env.OPENAI_BASE_URL);
      for (const { route } of ENTRIES) Object.assign(env, await route(network, machine, env));
      machine.start(env);
    }
    for (const { name, webhook } of ENTRIES)
      if (webhook)
        world.services[name].fake.target = (await network.balance(machines, webhook.patienceMs)) + webhook.path;
    return await work({ world, machines, network, stores });
  } finally {
    await Promise.all(machines.map((machine) => machine.stop()));
    network.close();
    await Promise.all([world.close(), stores.stop()]);
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  }
}
