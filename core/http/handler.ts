import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Takes over the socket of a request for a WebSocket, and checks who is asking itself. */
export type Upgrade = (request: IncomingMessage, socket: Duplex, head: Buffer) => void | Promise<void>;
