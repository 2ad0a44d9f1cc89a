import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import type { WebSocket } from "ws";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { hashOf } from "../../core/hash.ts";
import type { Services } from "../../core/services.ts";
import { fromNow, MINUTE_MS } from "../../core/time.ts";
import { cutOff, endJob, type OpenJob, openJobs, storeProgress, storeResult } from "./jobs.ts";
import { claimJob, isFor, orderFor } from "./orders.ts";
import { CLOSED, type FromServer, fromRunner, type Hello, PING_EVERY_MS } from "./protocol.ts";
import type { Runner } from "./runners.ts";

const LOOK_EVERY_MS = { busy: 50, idle: 500 };

const REFUSED = "This token is unknown or revoked. An admin makes one with `heddle runner add`.";
const REPLACED = "Another Runner has connected with this token. Give each a token of its own.";

/** The server's end of one Runner. It keeps nothing that a reconnection, to any process, does not tell again. */
export class Connection {
  readonly #id = randomUUID();
  /** One thing at a time, so that what is read from the database is never older than what the Runner has said. */
  readonly #turns = new PQueue({ concurrency: 1 });
  /** The Jobs that the Runner holds. */
  #held = new Set<string>();
  #busyUntil = 0;
  #heardAt = Date.now();

  constructor(
    private readonly services: Services,
    private readonly socket: WebSocket,
    private readonly runner: Runner,
  ) {}

  static async accept(services: Services, token: string): Promise<(socket: WebSocket) => Promise<void>> {
    const runner = await services.store.db.runner.findUnique({ where: { hash: hashOf(token) } });
    return async (socket) => {
      socket.on("error", () => socket.terminate());
      return runner ? new Connection(services, socket, runner).#serve() : socket.close(CLOSED.refused, REFUSED);
    };
  }

  get #isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  async #serve(): Promise<void> {
    const { socket } = this;
    socket.on("message", (data: Buffer) => void this.#inTurn(() => this.#take(data)));
    socket.on("pong", () => void this.#beat().catch(() => {}));
    const pings = setInterval(
      () => (Date.now() - this.#heardAt > MINUTE_MS ? socket.terminate() : socket.ping()),
      PING_EVERY_MS,
    );
    while (this.#isOpen) {
      await sleep(LOOK_EVERY_MS[Date.now() < this.#busyUntil ? "busy" : "idle"]);
      if (this.runner.connection === this.#id) await this.#inTurn(() => this.#look());
    }
    clearInterval(pings);
    await this.#turns.onIdle();
  }

  /** After a failure the Runner dials again, and repeats whatever has not been acknowledged. */
  #inTurn(work: () => Promise<void>): Promise<void> {
    return this.#turns
      .add(async () => (this.#isOpen ? work() : undefined))
      .catch((err: unknown) => {
        this.services.log.warn({ err, runner: this.runner.name }, "Dropped a Runner's connection");
        this.socket.terminate();
      });
  }

  #send(message: FromServer): void {
    this.socket.send(JSON.stringify(message));
  }

  async #beat(): Promise<void> {
    this.#heardAt = Date.now();
    const where = { name: this.runner.name, connection: this.#id };
    await this.services.store.db.runner.updateMany({ where, data: { seenAt: new Date() } });
  }

  async #take(data: Buffer): Promise<void> {
    const message = fromRunner.parse(JSON.parse(data.toString()));
    const { name } = this.runner;
    if (message.type === "hello") return this.#greet(message);
    await this.services.store.transaction((tx) =>
      message.type === "result" ? storeResult(tx, name, message) : storeProgress(tx, name, message),
    );
  }

  async #greet({ boot, jobs, folders, fault }: Hello): Promise<void> {
    const { name } = this.runner;
    const data = { connection: this.#id, boot, folders, fault: fault ?? null, seenAt: new Date() };
    await this.services.store.transaction(async (tx) => {
      const { count: isSame } = await tx.db.runner.updateMany({ where: { name, boot }, data });
      if (isSame) return;
      await tx.db.runner.update({ where: { name }, data });
      await cutOff(tx, name);
    });
    Object.assign(this.runner, data);
    this.#held = new Set(jobs);
    this.#busyUntil = Number(fromNow(MINUTE_MS));
    this.#send({ type: "welcome", name });
  }

  /** Makes what the Runner holds match what the database says. */
  async #look(): Promise<void> {
    const { services, runner } = this;
    const { db } = services.store;
    const now = await db.runner.findUnique({ where: { name: runner.name } });
    if (now?.hash !== runner.hash) return this.socket.close(CLOSED.refused, REFUSED);
    if (now.connection !== this.#id) return this.socket.close(CLOSED.replaced, REPLACED);

    const where = { runner: runner.name, mustDiscard: true };
    for (const { id } of await db.workspace.findMany({ where, select: { id: true } })) {
      this.#send({ type: "forget", id });
      await db.workspace.update({ where: { id }, data: { mustDiscard: false } });
    }
    const jobs = await openJobs(db, { OR: [{ state: "queued" }, { runner: runner.name }] });
    for (const id of this.#held) {
      if (jobs.some((job) => job.id === id && job.state === "sent")) continue;
      this.#send({ type: "forget", id });
      this.#held.delete(id);
    }
    // A Workspace's later Jobs wait behind one that was passed over.
    const passed = new Set<string>();
    for (const job of jobs) {
      const mayClaim = job.state === "queued" && !passed.has(job.workspaceId) && (await isFor(services, runner, job));
      const isOurs = job.state === "sent" || (mayClaim && (await claimJob(services, runner, job)));
      if (!isOurs) passed.add(job.workspaceId);
      else if (!this.#held.has(job.id)) await this.#hand(job);
      else if (job.stopWanted) this.#send({ type: "stop", id: job.id });
    }
  }

  async #hand(job: OpenJob): Promise<void> {
    this.#busyUntil = Number(fromNow(MINUTE_MS));
    try {
      this.#send(await orderFor(this.services, job));
      this.#held.add(job.id);
    } catch (error) {
      if (!(error instanceof OutsideError)) throw error;
      const claimed = { ...job, state: "sent", runner: this.runner.name } as const;
      await this.services.store.transaction((tx) => endJob(tx, claimed, { text: `Error: ${error.message}` }));
    }
  }
}
