import type { Server } from "node:http";
import {
  type APIUser,
  type ApplicationFlags,
  GatewayCloseCodes as Close,
  GatewayDispatchEvents as Dispatch,
  type GatewayDispatchPayload,
  type GatewayIdentifyData,
  type GatewayReceivePayload,
  type GatewayResumeData,
  type GatewaySendPayload,
  GatewayIntentBits as Intent,
  GatewayOpcodes as Op,
} from "discord-api-types/v10";
import { type WebSocket, WebSocketServer } from "ws";
import { snowflake } from "./payloads.ts";

type Bot = {
  token: string;
  url: string;
  bot: APIUser;
  hasContentIntent: boolean;
  guilds: { id: string; created(): object }[];
};

/** It outlives its socket, and keeps all that it was sent for a resume. */
type Session = { id: string; intents: number; sent: GatewayDispatchPayload[]; socket?: WebSocket };

const send = (socket: WebSocket | undefined, payload: GatewayReceivePayload) => socket?.send(JSON.stringify(payload));

export class FakeGateway {
  readonly sessions = new Set<Session>();
  identifies = 0;
  resumes = 0;
  heartbeatMs = 41_250;
  /** While it is off, every connection is closed at once. */
  isOpen = true;
  readonly #sockets = new Set<WebSocket>();

  constructor(private readonly discord: Bot) {}

  get url() {
    return this.discord.url.replace("http", "ws");
  }

  get isConnected() {
    return [...this.sessions].some(({ socket }) => socket);
  }

  attach(server: Server): Server {
    new WebSocketServer({ server }).on("connection", (socket) => {
      this.#sockets.add(socket.on("error", () => {}));
      if (!this.isOpen) return socket.close(Close.UnknownError);
      socket.on("message", (data) => this.#hear(socket, JSON.parse((data as Buffer).toString()) as GatewaySendPayload));
      socket.on("close", (code) => this.#closed(socket, code));
      send(socket, { op: Op.Hello, d: { heartbeat_interval: this.heartbeatMs }, s: null, t: null });
    });
    return server;
  }

  /** `data` is given whether the session may read what people write. */
  dispatch(type: Dispatch, data: (readsContent: boolean) => object): void {
    for (const session of this.sessions) this.#tell(session, type, data((session.intents & Intent.MessageContent) > 0));
  }

  /** Breaks every connection. With no code, as a network does. */
  drop(code?: Close): void {
    for (const session of this.sessions) session.socket = undefined;
    for (const socket of this.#sockets) {
      if (code) socket.close(code);
      else socket.terminate();
    }
    this.#sockets.clear();
  }

  /** As after a long absence: no session can be resumed. */
  forget(): void {
    this.drop(Close.SessionTimedOut);
    this.sessions.clear();
  }

  #tell(session: Session, t: Dispatch, d: object): void {
    const payload = structuredClone({ op: Op.Dispatch, s: session.sent.length + 1, t, d }) as GatewayDispatchPayload;
    session.sent.push(payload);
    send(session.socket, payload);
  }

  #hear(socket: WebSocket, payload: GatewaySendPayload): void {
    if (payload.op === Op.Heartbeat)
      return send(socket, { op: Op.HeartbeatAck, d: undefined as never, s: null, t: null });
    if (payload.op !== Op.Identify && payload.op !== Op.Resume) return socket.close(Close.UnknownOpcode);
    if (payload.d.token !== this.discord.token) return socket.close(Close.AuthenticationFailed);
    if (payload.op === Op.Identify) this.#identify(socket, payload.d);
    else this.#resume(socket, payload.d);
  }

  #identify(socket: WebSocket, { intents }: GatewayIdentifyData): void {
    const { bot, guilds, hasContentIntent } = this.discord;
    const barred = Intent.GuildMembers | Intent.GuildPresences | (hasContentIntent ? 0 : Intent.MessageContent);
    if (intents & barred) return socket.close(Close.DisallowedIntents);
    this.identifies++;
    const session: Session = { id: snowflake(), intents, sent: [], socket };
    this.sessions.add(session);
    const ready: (GatewayDispatchPayload & { t: Dispatch.Ready })["d"] = {
      v: 10,
      user: bot,
      guilds: guilds.map(({ id }) => ({ id, unavailable: true })),
      session_id: session.id,
      resume_gateway_url: this.url,
      application: { id: bot.id, flags: 0 as ApplicationFlags, flags_new: "0" },
    };
    this.#tell(session, Dispatch.Ready, ready);
    for (const guild of guilds) this.#tell(session, Dispatch.GuildCreate, guild.created());
  }

  #resume(socket: WebSocket, { session_id, seq }: GatewayResumeData): void {
    const session = [...this.sessions].find(({ id }) => id === session_id);
    if (!session) return send(socket, { op: Op.InvalidSession, d: false, s: null, t: null });
    if (seq > session.sent.length) return socket.close(Close.InvalidSeq);
    this.resumes++;
    session.socket?.close(Close.UnknownError);
    session.socket = socket;
    for (const payload of session.sent.slice(seq)) if (payload.t !== Dispatch.Resumed) send(socket, payload);
    this.#tell(session, Dispatch.Resumed, {});
  }

  /** A clean close ends the session too. */
  #closed(socket: WebSocket, code: number): void {
    this.#sockets.delete(socket);
    for (const session of this.sessions) {
      if (session.socket !== socket) continue;
      session.socket = undefined;
      if (code === 1000 || code === 1001) this.sessions.delete(session);
    }
  }
}
