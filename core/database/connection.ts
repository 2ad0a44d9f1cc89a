import type { Socket } from "node:net";
import pg from "pg";
import { CONNECTION_FAILURE, machineFaultOf } from "../errors/machine.ts";
import { type Backend, endBackends, WHO_AM_I, whatIsItDoing } from "./backends.ts";

/** In seconds of silence. They are counted by a timer, so a process that was frozen or busy accuses nobody. */
export type Limits = {
  /** While the server cannot confirm that it is at work. */
  unsure: number;
  /** For a statement that is prepared, and so short, or a commit, even if the server seems to be at work. */
  short: number;
  /** For any other. */
  long: number;
};

export const EVERYDAY: Limits = { unsure: 12, short: 20, long: 600 };
/** For connections that run nothing long. */
export const QUICK_LIMITS: Limits = { unsure: 10, short: 10, long: 10 };
/** For migrations, backups and restores, which take as long as the server works on them. */
export const LONG_LIMITS: Limits = { unsure: 60, short: Infinity, long: Infinity };

const ASK_EVERY_S = 3;
const GOODBYE_S = 2;
const CONNECT_MS = 8000;

type Config = pg.ClientConfig & { limits: Limits };

/** What `pg` knows of a connection and does not declare. */
type Inside = {
  readyForQuery: boolean;
  processID: number;
  _ending: boolean;
  _getActiveQuery(): { name?: string; text?: string } | null;
};

type Callback = (error?: Error) => void;

const open = new Set<Connection>();

/** `pg` gives such errors no code. With a severity too, Prisma passes the code on. */
const asLost = (error: Error): Error =>
  machineFaultOf(error) ? error : Object.assign(error, { code: CONNECTION_FAILURE, severity: "FATAL" });

/**
 * A connection that cannot be waited on for ever. When an answer is late it asks the server, by another connection,
 * whether it is still at work. So silence is found within seconds, and long work is left alone.
 */
export class Connection extends pg.Client {
  /** Why it can no longer be used. */
  loss?: Error;
  readonly #config: Config;
  readonly #inside = this as unknown as Inside;
  #backend?: Backend;
  #silence = { traffic: 0, seconds: 0, confirmedAt: 0 };

  constructor(config: Config) {
    super({ connectionTimeoutMillis: CONNECT_MS, keepAlive: true, keepAliveInitialDelayMillis: 15_000, ...config });
    this.#config = config;
    this.on("error", (error) => {
      asLost(error);
      this.loss ??= error;
    });
    this.once("connect", () => {
      const timer = setInterval(() => this.#tick(), 1000).unref();
      open.add(this);
      this.once("end", () => {
        clearInterval(timer);
        open.delete(this);
      });
    });
  }

  override connect(): Promise<this>;
  override connect(callback: Callback): void;
  override connect(callback?: Callback): Promise<this> | void {
    const connected = this.#introduce();
    if (!callback) return connected;
    connected.then(() => callback(), callback);
  }

  async #introduce(): Promise<this> {
    await super.connect();
    const { rows } = await this.query<Backend>(WHO_AM_I).catch((error: unknown) => {
      this.connection.stream.destroy();
      throw error;
    });
    // Behind a pooler, which only unhurried work may pass, that process may serve someone else next.
    const isPooled = this.#config.limits === LONG_LIMITS && rows[0]?.pid !== this.#inside.processID;
    this.#backend = isPooled ? undefined : rows[0];
    return this;
  }

  #tick(): void {
    const { limits } = this.#config;
    const stream = this.connection.stream as Socket;
    const { readyForQuery, _ending: isEnding } = this.#inside;
    // Rows that leave count for a restore. Elsewhere, more statements sent into a silence prove nothing.
    const traffic = stream.bytesRead + (limits === LONG_LIMITS ? stream.bytesWritten - stream.writableLength : 0);
    const isWaiting = (isEnding || !readyForQuery) && stream.readableLength === 0;
    if (!isWaiting || traffic !== this.#silence.traffic) this.#silence = { traffic, seconds: 0, confirmedAt: 0 };
    if (!isWaiting) return;

    const seconds = ++this.#silence.seconds;
    const { name, text } = this.#inside._getActiveQuery() ?? {};
    const limit = name || text === "COMMIT" ? limits.short : limits.long;
    if (readyForQuery) {
      if (seconds > GOODBYE_S) stream.destroy();
    } else if (seconds > limit || seconds > this.#silence.confirmedAt + limits.unsure) this.#giveUp();
    else if (seconds % ASK_EVERY_S === 0) void this.#askAfter();
  }

  async #askAfter(): Promise<void> {
    const { connectionString, limits } = this.#config;
    const silence = this.#silence;
    const stream = this.connection.stream as Socket;
    const { bytesRead } = stream;
    const doing = this.#backend ? await whatIsItDoing(connectionString, this.#backend) : "crowded";
    if (silence !== this.#silence || stream.bytesRead !== bytesRead || stream.destroyed) return;
    if (doing === "working" || (doing === "crowded" && limits === LONG_LIMITS)) silence.confirmedAt = silence.seconds;
    // A large statement may still be on its way there.
    if (doing === "nothing" && stream.writableLength === 0) this.#giveUp();
  }

  /** Whatever silenced this one has likely silenced those that lie idle, and each would take as long to show it. */
  #giveUp(): void {
    const { connectionString } = this.#config;
    const isIdle = (each: Connection) =>
      each.#config.connectionString === connectionString &&
      each.#config.limits !== LONG_LIMITS &&
      each.#inside.readyForQuery &&
      each.getTransactionStatus() === "I";
    const lost = [this, ...[...open].filter(isIdle)];
    const why = `The database gave no answer for ${this.#silence.seconds} s, so its connection is replaced`;
    for (const each of lost) each.connection.stream.destroy(new Error(why));
    const backends = lost.flatMap((each) => each.#backend ?? []);
    void endBackends(connectionString, backends);
  }
}

type Lend = Parameters<pg.Pool["connect"]>[0];

/** A pool of such connections. It emits `fault` for each fault of the machine or the store that it meets. */
export class Pool extends pg.Pool {
  constructor(config: pg.PoolConfig & Config) {
    super({ connectionTimeoutMillis: CONNECT_MS, ...config, Client: Connection as unknown as typeof pg.Client });
    // Whoever uses a connection hears of its loss.
    this.on("error", () => {});
    this.on("connect", (client) => {
      client.on("error", (error) => this.#tell(error));
      (client as unknown as Connection).connection.on("errorMessage", (error: Error) => this.#tell(error));
    });
  }

  #tell(error: Error): Error {
    if (machineFaultOf(error)) this.emit("fault", error);
    return error;
  }

  override connect(): Promise<pg.PoolClient>;
  override connect(callback: Lend): void;
  override connect(callback?: Lend): Promise<pg.PoolClient> | void {
    const failed = (error: Error) => this.#tell(asLost(error));
    if (callback) return super.connect((error, ...lent) => callback(error && failed(error), ...lent));
    return super.connect().catch((error: Error) => Promise.reject(failed(error)));
  }
}
