import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { SettingError } from "../../core/config/settings.ts";
import { HOUR_MS } from "../../core/time.ts";
import {
  CLOSED,
  type FromRunner,
  type FromServer,
  fromServer,
  MAX_MESSAGE_BYTES,
  PING_EVERY_MS,
  type Progress,
  type Result,
  RUNNER_PATH,
} from "../../features/runners/protocol.ts";
import { type Bench, doJob } from "./job.ts";
import { type Network, REAL_NETWORK } from "./proxy.ts";
import { openSandbox } from "./sandbox.ts";
import { Workspaces } from "./workspaces.ts";

export type Server = { url: string; token: string };

export type RunnerOptions = {
  /** Asked before each try. */
  server(): Server;
  home: string;
  /** Paths by name, and folders of programs that commands may use. */
  folders?: Record<string, string>;
  tools?: string[];
  /** Kept out of the sandbox, even where they lie among the system's programs. */
  hidden: string[];
  mayRunUnconfined: boolean;
  network?: Network;
  signal: AbortSignal;
  say: (line: string) => void;
  /** Hears how many Jobs it holds, whenever that changes. */
  onLoad?(count: number): void;
};

type Held = { stop: AbortController; latest?: Progress | Result };

const MAX_REDIAL_MS = 5000;

/** Serves until `signal`. A Job goes on through a lost connection, and its result is kept until a server has it. */
export async function runRunner(options: RunnerOptions): Promise<void> {
  const { home, folders = {}, tools = [], hidden, mayRunUnconfined, network = REAL_NETWORK, signal, say } = options;
  const sandbox = await openSandbox({ tools, hidden: [home, ...hidden] });
  if (sandbox.fault) say(`This Runner has no sandbox: ${sandbox.fault}.`);
  const bench: Bench = { sandbox, network, mayRunUnconfined, workspaces: new Workspaces(sandbox, home, folders) };
  const tidy = () =>
    bench.workspaces.tidy().catch(({ message }: Error) => say(`Could not delete a checkout: ${message}`));
  await tidy();
  const tidying = setInterval(() => void tidy(), HOUR_MS);

  const boot = randomUUID();
  const jobs = new Map<string, Held>();
  const underWay = new Set<Promise<void>>();
  let socket: WebSocket | undefined;
  let failures = 0;
  const send = (message: FromRunner) => socket?.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));

  function take(message: FromServer): void {
    if (message.type === "welcome") {
      failures = 0;
      return say(`Connected as the Runner ${message.name}.`);
    }
    const { id } = message;
    if (message.type !== "job") jobs.get(id)?.stop.abort();
    if (message.type === "forget" && !jobs.delete(id))
      bench.workspaces.discard(id).catch((error: Error) => say(`Could not delete ${id}: ${error.message}`));
    if (message.type === "job" && !jobs.has(id)) {
      const held: Held = { stop: new AbortController() };
      const report = (latest: Progress | Result) => {
        // In the order of their making, in case they must be sent again.
        if (jobs.delete(id)) jobs.set(id, Object.assign(held, { latest }));
        send(latest);
      };
      jobs.set(id, held);
      const doing = doJob(bench, { order: message, signal: held.stop.signal, onProgress: report, onResult: report });
      underWay.add(doing);
      void doing.then(() => underWay.delete(doing));
    }
    options.onLoad?.(jobs.size);
  }

  function greet(): void {
    send({ type: "hello", boot, jobs: [...jobs.keys()], folders: Object.keys(folders), fault: sandbox.fault });
    for (const { latest } of jobs.values()) if (latest) send(latest);
  }

  try {
    while (!signal.aborted) {
      const server = options.server();
      socket = dial(server);
      const { code, reason } = await converse(socket.on("open", greet), take, signal);
      if (code === CLOSED.refused || code === CLOSED.replaced) throw new SettingError(reason);
      if (failures++ === 0 && !signal.aborted) say(`No connection to ${server.url} (${reason}). Trying again.`);
      await sleep(Math.min(100 * 2 ** failures, MAX_REDIAL_MS), undefined, { signal }).catch(() => {});
    }
  } finally {
    clearInterval(tidying);
    for (const { stop } of jobs.values()) stop.abort();
    await Promise.all(underWay);
  }
}

const dial = ({ url, token }: Server) =>
  new WebSocket(url.replace(/\/+$/, "") + RUNNER_PATH, {
    headers: { authorization: `Bearer ${token}` },
    handshakeTimeout: 10_000,
    maxPayload: MAX_MESSAGE_BYTES,
  });

/** Resolves when the connection is gone. A sleeping laptop or a firewall ends one without a word, hence the timer. */
function converse(socket: WebSocket, take: (message: FromServer) => void, signal: AbortSignal) {
  return new Promise<{ code: number; reason: string }>((resolve) => {
    let fault = "it was closed";
    const hangUp = () => socket.terminate();
    const silence = setTimeout(hangUp, PING_EVERY_MS * 6);
    signal.addEventListener("abort", hangUp);
    socket.on("ping", () => silence.refresh()).on("error", ({ message }) => (fault = message));
    socket.on("message", (data: Buffer) => {
      const parsed = fromServer.safeParse(JSON.parse(data.toString()));
      if (parsed.success) take(parsed.data);
      else socket.close(CLOSED.refused, "The server asks what this Runner cannot read. Upgrade the Runner.");
    });
    socket.on("close", (code, reason) => {
      clearTimeout(silence);
      signal.removeEventListener("abort", hangUp);
      resolve({ code, reason: reason.toString() || fault });
    });
  });
}
