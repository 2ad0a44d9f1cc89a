import { type ChildProcess, fork } from "node:child_process";
import { join, resolve } from "node:path";
import { envFile } from "../../../core/config/env-file.ts";
import type { Environment } from "../../../core/config/settings.ts";
import { tenantsFolder } from "../../../core/config/tenants.ts";
import type { Server } from "../../runner/runner.ts";
import { asChild, type Child } from "./child.ts";

const GRACE_MS = 5000;
/** It gets none of the server's secrets, and so no way to the database. */
const INHERITED =
  /^(?:PATH|NODE_OPTIONS|NODE_EXTRA_CA_CERTS|(?:https?|all|no)_proxy|GIT_SSL_CA(?:INFO|PATH)|SSL_CERT_(?:FILE|DIR))$/i;

/** A Runner that is there only while the server keeps asking for one. It outlives a server that crashes. */
export function localRunner(home: string, env: Environment) {
  let running: { forked: ChildProcess; child: Child } | undefined;

  function start() {
    const key = env.PRIVATE_KEY_PATH ? [resolve(env.PRIVATE_KEY_PATH)] : [];
    const hidden = [home, resolve(envFile()), tenantsFolder(), ...key];
    const forked = fork(new URL("../../runner/local.js", import.meta.url), [join(home, "runner"), ...hidden], {
      env: Object.fromEntries(Object.entries(env).filter(([name]) => INHERITED.test(name))),
      stdio: ["ignore", "inherit", "inherit", "ipc"],
    });
    const child = asChild(forked, "SIGTERM", GRACE_MS);
    void child.ended.then(() => (running = undefined));
    return { forked, child };
  }

  return {
    ensure(server: Server): void {
      running ??= start();
      running.forked.send(server, () => {});
    },
    stop: async () => running?.child.stop(),
  };
}
