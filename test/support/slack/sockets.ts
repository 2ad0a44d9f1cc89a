import { randomUUID } from "node:crypto";
import { WebSocketServer } from "ws";

const ACK_PATIENCE_MS = 10_000;

/** Socket Mode's side of the WebSocket. */
export class Sockets {
  /** The ids of the envelopes that were acknowledged. */
  readonly acks = [];
  readonly #server = new WebSocketServer({ noServer: true });
  readonly #waiting = new Map();

  get open() {
    return [...this.#server.clients].filter((socket) => socket.readyState === socket.OPEN);
  }

  accept(request, connection, head) {
    this.#server.handleUpgrade(request, connection, head, (socket) => {
      socket.on("error", () => socket.terminate());
      socket.on("message", (data) => {
        const { envelope_id, payload } = JSON.parse(data);
        this.acks.push(envelope_id);
        this.#waiting.get(envelope_id)?.({ status: 200, body: payload });
      });
      socket.send(JSON.stringify({ type: "hello", num_connections: this.open.length }));
    });
  }

  /** Resolves with the acknowledgement, or with nothing once the socket has closed or Slack would have given up. */
  async send(type, payload, retry) {
    const socket = this.open.at(-1);
    if (!socket) return undefined;
    const envelope_id = randomUUID();
    socket.send(JSON.stringify({ type, envelope_id, payload, retry_attempt: retry }));
    return new Promise((resolve) => {
      const settle = (ack) => {
        clearTimeout(timer);
        socket.off("close", giveUp);
        resolve(ack);
      };
      const giveUp = () => settle(undefined);
      const timer = setTimeout(giveUp, ACK_PATIENCE_MS);
      socket.on("close", giveUp);
      this.#waiting.set(envelope_id, settle);
    });
  }

  /** Asks for a new connection, as Slack does every few hours. */
  refresh() {
    for (const socket of this.open) socket.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" }));
  }

  drop() {
    for (const socket of this.#server.clients) socket.terminate();
  }
}
