import { hostname } from "node:os";
import type { WebSocket } from "ws";
import { hashOf } from "../../core/hash.ts";
import type { Upgrade } from "../../core/http/handler.ts";
import { inBackground, repeat } from "../../core/time.ts";
import type { Served, Server } from "../../workers/feature/server.ts";
import { Connection } from "./connection.ts";
import { openJobs } from "./jobs.ts";
import { MAX_MESSAGE_BYTES, RUNNER_PATH } from "./protocol.ts";
import { LOCAL, LOST_AFTER_MS } from "./runners.ts";
import { dropUnwanted, giveUpOnLost } from "./sweep.ts";
import { startsRunner } from "./trials.ts";

const SWEEP_EVERY_MS = 500;

/** Takes Runners' connections, and watches over their Jobs. */
export function createRunnerHub({ services, settings: { home }, secret, parts, askForRunner: ask }: Server): Served {
  const { store, live, log } = services;
  const serving = new Map<WebSocket, Promise<void>>();
  const name = `local-${hashOf([hostname(), home]).slice(0, 8)}`;
  // The same after a restart, so that the local Runner's commands outlive the server.
  const token = `hdl_${secret(`runner ${name}`).toString("base64url")}`;
  let registered: unknown;
  if (ask) startsRunner.add(services);

  const upgrade: Upgrade = async (request, socket, head) => {
    const { WebSocketServer } = await import("ws");
    const serve = await Connection.accept(services, request.headers.authorization?.replace(/^bearer /i, "") ?? "");
    const server = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
    server.handleUpgrade(request, socket, head, (ws) => {
      const served = serve(ws).finally(() => serving.delete(ws));
      serving.set(ws, served);
    });
  };

  async function askForLocal(url: string): Promise<void> {
    const hash = hashOf(token);
    registered ??= await store.db.runner.upsert({
      where: { name },
      create: { name, hash, ...LOCAL },
      update: { hash },
    });
    ask?.({ url: url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:"), token });
  }

  /** Returns a function that stops the watch. */
  function start(url: string): () => Promise<void> {
    let upSince = Date.now();

    async function sweep(): Promise<void> {
      const jobs = await openJobs(store.db);
      if (jobs.length === 0) return;
      if (ask && live.policy.runners.local) await askForLocal(url);
      await dropUnwanted(services, jobs);
      // No Runner could be heard while the server or the database was away.
      await giveUpOnLost(services, jobs, Date.now() - upSince > LOST_AFTER_MS);
    }

    function failed(err: unknown): void {
      upSince = Date.now();
      log.debug({ err }, "Could not look at the Runners' Jobs");
    }

    return inBackground((signal) => repeat(SWEEP_EVERY_MS, signal, () => sweep().catch(failed)));
  }

  async function close(): Promise<void> {
    for (const socket of serving.keys()) socket.terminate();
    await Promise.all(serving.values());
  }

  return { upgrades: { [RUNNER_PATH]: upgrade }, start: parts.includes("workers") ? start : undefined, close };
}
