/**
 * A stateful Telegram Bot API on loopback, for one bot: `@heddle_bot`.
 *
 *   const telegram = await startTelegram();   // closes when the test ends
 *   await startHeddle({ ...telegram.env, HEDDLE_ADMINS: "telegram:1001" });   // 1001 is ADA, who speaks by default
 *   const dm = telegram.dm();                 // telegram.dm(GRACE); telegram.group({ is_forum: true })
 *   const asked = dm.say("why?");             // { by: GRACE, replyTo: message, topic: group.openTopic(55) }
 *   dm.say("read this", { document: telegram.file("hello", { file_name: "a.txt", mime_type: "text/plain" }) });
 *   await expect.poll(() => dm.answers).toEqual(["Because."]);   // dm.posted has the whole messages
 *   dm.press(dm.posted[0], "Approve"); dm.edit(asked, "why not?"); dm.setBotStatus("kicked");
 *   await telegram.delivered();               // every update so far is confirmed, by offset or by a webhook's 2xx
 *
 *   telegram.fail("sendMessage", { status: 429, parameters: { retry_after: 2 } });   // once, or `times`
 *   telegram.fail("sendMessage", { drop: true, after: true });                       // `after` it took effect
 *   telegram.intercept("sendMessage", () => gate.opened);   // holds the request, or replaces the reply
 *   telegram.requests; telegram.count("getUpdates"); telegram.refused; await telegram.down(); await telegram.up();
 */
import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";
import { Fake, type When } from "../fake.ts";
import { ADA, FakeChat } from "./chat.ts";
import { type Reply, serve } from "./server.ts";

export class FakeTelegram extends Fake {
  readonly bot = { id: 4242, is_bot: true, first_name: "Heddle", username: "heddle_bot" };
  readonly chats = new Map<number, FakeChat>();
  readonly files = new Map<string, Buffer>();
  readonly requests = [];
  readonly refused: string[] = [];
  readonly answeredQueries: string[] = [];
  readonly changes = new EventEmitter();
  token = "4242:a-token-for-tests";
  /** While it is on, a group's messages reach the bot only as commands and replies. */
  privacyMode = false;
  /** Updates that are not yet confirmed. */
  pending = [];
  nextId = 5000;
  commands = [];
  /** The arguments of `setWebhook`. */
  webhook;
  /** The `getUpdates` that is waiting, and how often a second one has cut it short. */
  poller;
  conflicts = 0;
  #isFlushing = false;

  get env() {
    return { TELEGRAM_BOT_TOKEN: this.token, TELEGRAM_API_URL: this.url };
  }

  id() {
    return this.nextId++;
  }

  dm(user = ADA) {
    const { id, is_bot: _, ...names } = user;
    return this.chats.get(id) ?? this.#add(new FakeChat(this, { id, type: "private", ...names }, user));
  }

  /** `type: "group"` makes a basic group, which can be upgraded. */
  group({ type = "supergroup", ...fields } = {}) {
    const id = -this.id() - (type === "group" ? 0 : 1e12);
    return this.#add(new FakeChat(this, { id, type, title: "Team", ...fields }));
  }

  #add(chat: FakeChat) {
    this.chats.set(chat.id, chat);
    return chat;
  }

  /** Stores a file, and describes it as a message would. */
  file(content: string | Buffer, fields = {}) {
    const file_id = `file${this.id()}`;
    this.files.set(file_id, Buffer.from(content));
    return { file_id, file_unique_id: file_id, file_size: Buffer.byteLength(content), ...fields };
  }

  /** Queues any update. */
  update(fields: object) {
    this.pending.push(JSON.parse(JSON.stringify({ update_id: this.id(), ...fields })));
    this.changes.emit("change");
    this.flush();
  }

  /** Posts the pending updates to the webhook in order, each until it is answered with 2xx. */
  flush() {
    if (this.#isFlushing) return;
    this.#isFlushing = true;
    void (async () => {
      while (this.webhook && this.pending.length > 0) {
        const status = await this.post(this.pending[0]).catch(() => 0);
        if (status >= 200 && status < 300) this.pending.shift();
        else await sleep(50);
      }
      this.#isFlushing = false;
    })();
  }

  /** One delivery to the webhook. Resolves to its status. */
  async post(update: object | string, secret = this.webhook.secret_token) {
    const { url } = this.webhook;
    if (new URL(url).hostname !== "127.0.0.1") throw new Error("The fake delivers only to loopback");
    const headers = { "content-type": "application/json", "x-telegram-bot-api-secret-token": secret };
    const body = typeof update === "string" ? update : JSON.stringify(update);
    const response = await fetch(url, { method: "POST", headers, body });
    await response.arrayBuffer();
    return response.status;
  }

  override async delivered() {
    await vi.waitUntil(() => this.pending.length === 0, { timeout: 25_000, interval: 5 });
  }

  /** `method` is the Bot API's name, or `download`. */
  fail(method: string, { times, after, ...reply }: Reply & When) {
    this.intercept(method, () => reply, { times, after });
  }

  count(method: string) {
    return this.requests.filter((request) => request.method === method).length;
  }

  createServer() {
    return serve(this);
  }
}

export async function startTelegram(options: { privacyMode?: boolean } = {}) {
  const telegram = Object.assign(new FakeTelegram(), options);
  await telegram.up();
  onTestFinished(async () => {
    telegram.webhook = undefined;
    await telegram.down();
  });
  return telegram;
}
