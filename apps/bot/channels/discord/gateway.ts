import { setTimeout as sleep } from "node:timers/promises";
import type { GatewayDispatchPayload } from "@discordjs/core";
import type { REST } from "@discordjs/rest";
import { CloseCodes, type SessionInfo, WebSocketShardEvents as Shard, WebSocketManager } from "@discordjs/ws";
import { backoffMs, rest as pause, SECOND_MS } from "../../../../core/time.ts";

const MAX_BACKOFF_MS = 30 * SECOND_MS;
const CLOSE_PATIENCE_MS = SECOND_MS;

type Options = {
  token: string;
  intents: number;
  rest: REST;
  /** One to resume. */
  session: SessionInfo | null;
  onDispatch: (payload: GatewayDispatchPayload) => void;
  /** All that happened until then has been dispatched. */
  onCurrent: (at: number) => void;
};

/** One connection to the Gateway, which the library resumes or begins anew whenever it breaks. */
export class Gateway {
  session: SessionInfo | null;
  /** Rejects when Discord refuses for good. */
  readonly refused: Promise<never>;
  readonly #manager: WebSocketManager;
  readonly #closing = new AbortController();
  #isOpen = false;
  #failures = 0;

  constructor({ session, onDispatch, onCurrent, ...options }: Options) {
    this.session = session;
    const manager = new WebSocketManager({
      ...options,
      shardCount: 1,
      retrieveSessionInfo: () => (this.#isOpen ? this.session : this.#beforeConnecting()),
      updateSessionInfo: (_, now) => void (this.session = now),
    });
    this.#manager = manager;
    let isReplaying = true;
    const arrived = () => ([isReplaying, this.#failures] = [false, 0]);
    manager
      .on(Shard.Hello, () => (this.#isOpen = true))
      .on(Shard.Ready, arrived)
      .on(Shard.Resumed, arrived)
      .on(Shard.Closed, () => ([isReplaying, this.#isOpen, this.#failures] = [true, false, this.#failures + 1]))
      .on(Shard.HeartbeatComplete, ({ heartbeatAt }) => isReplaying || onCurrent(heartbeatAt))
      .on(Shard.Dispatch, onDispatch);
    this.refused = new Promise((_, reject) => {
      manager.on(Shard.Error, reject).connect().catch(reject);
    });
  }

  /** The library connects again every half second, and even after it was told to end. It asks this first. */
  async #beforeConnecting(): Promise<SessionInfo | null> {
    const { signal } = this.#closing;
    if (this.#failures > 1) await pause(Math.min(backoffMs(this.#failures), MAX_BACKOFF_MS), signal);
    return signal.aborted ? new Promise(() => {}) : this.session;
  }

  /** Leaves the session for the next process to resume. */
  async close(): Promise<void> {
    this.#closing.abort();
    const destroy = async () => this.#manager.destroy({ code: CloseCodes.Resuming });
    // A socket that is still opening would be left with nobody to hear its errors.
    if (!this.#isOpen) return void this.#manager.once(Shard.Hello, () => setImmediate(() => void destroy()));
    await Promise.race([destroy(), sleep(CLOSE_PATIENCE_MS, undefined, { ref: false })]);
  }
}
