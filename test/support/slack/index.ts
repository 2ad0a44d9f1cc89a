/**
 * A stateful Slack workspace on loopback: the Web API, signed events, interactivity and Socket Mode.
 *
 *   const slack = await startSlack();       // { socketMode: true }; give `slack.env` to Heddle; it closes with the test
 *   slack.target = `${url}/slack/events`;
 *   const general = slack.channel({ name: "general" });   // Heddle, ada and grace are in it; gus is a guest
 *   const asked = await general.say(`${HEDDLE} why?`);    // { by: "grace" }; { silent: true } sends no event
 *   asked.status; await asked.redeliver(); await asked.reply("…"); await asked.edit("…"); await asked.remove();
 *   await expect.poll(() => general.answers).toEqual(["Because."]);   // Heddle's messages, as a reader sees them
 *   await general.press("Stop", { by: "grace" }); await general.command("status"); await general.join("gus");
 *   await slack.dm("ada").say("see this", { files: [slack.file("a.txt", "one")] });
 *
 *   slack.fail("chat.postMessage", { error: "is_archived" });   // once, or `times`; `after` the write took effect
 *   slack.fail("chat.postMessage", { drop: true, after: true });
 *   slack.intercept("users.info", () => gate.opened);           // holds the call, or replaces the reply
 *   slack.calls("chat.update"); await slack.delivered(); await slack.down();
 */
import { createHmac } from "node:crypto";
import { onTestFinished } from "vitest";
import { Fake, type When } from "../fake.ts";
import { Conversation, type ConversationOptions } from "./conversation.ts";
import { BOT_USER, idOf, TEAM } from "./ids.ts";
import { MANIFEST } from "./scopes.ts";
import { type Reply, serve } from "./server.ts";
import { Sockets } from "./sockets.ts";

export const HEDDLE = `<@${BOT_USER}>`;

export class FakeSlack extends Fake {
  token = "xoxb-a-bot-token-for-tests";
  readonly appToken = "xapp-an-app-token-for-tests";
  readonly secret = "a-signing-secret-for-tests";
  readonly scopes = new Set(MANIFEST);
  readonly users = new Map();
  readonly conversations = new Map<string, Conversation>();
  readonly files = new Map();
  readonly requests = [];
  readonly sockets = new Sockets();
  /** Where events go over HTTP. While it is unset, none is sent. */
  target: string | undefined;
  socketMode = false;
  #serial = 0;

  constructor() {
    super();
    this.user("heddle", { is_bot: true });
    this.user("ada");
    this.user("grace");
    this.user("gus", { is_restricted: true });
  }

  get env() {
    const intake = this.socketMode ? { SLACK_APP_TOKEN: this.appToken } : { SLACK_SIGNING_SECRET: this.secret };
    return { SLACK_BOT_TOKEN: this.token, SLACK_API_URL: `${this.url}/api/`, ...intake };
  }

  id(prefix: string) {
    return `${prefix}${String(++this.#serial).padStart(8, "0")}`;
  }

  ts() {
    return `${Math.floor(Date.now() / 1000)}.${this.id("").slice(-6)}`;
  }

  /** `ada` has the id U0ADA. */
  user(name: string, fields = {}) {
    const user = { id: idOf(name), team_id: TEAM, name, profile: { display_name: name }, ...fields };
    this.users.set(user.id, user);
    return user;
  }

  changeUser(name: string, fields) {
    return this.event({ type: "user_change", user: this.user(name, fields) });
  }

  channel(options: ConversationOptions = {}) {
    return new Conversation(this, this.id("C"), options);
  }

  /** That person's DM with Heddle. */
  dm(name = "ada") {
    const known = [...this.conversations.values()].find(({ info }) => info.user === idOf(name));
    return known ?? new Conversation(this, this.id("D"), { members: ["heddle", name], is_im: true, user: idOf(name) });
  }

  file(name: string, content: string | Buffer, mimetype = "text/plain") {
    const id = this.id("F");
    const file = { id, name, mimetype, size: Buffer.byteLength(content), url_private: `${this.url}/files/${id}` };
    this.files.set(id, { ...file, content });
    return file;
  }

  /** `method` is of the Web API, or `files` or `upload`. */
  fail(method: string, { times, after, error, ...reply }: Reply & When & { error?: string }) {
    this.intercept(method, () => ({ body: { ok: false, error }, ...reply }), { times, after });
  }

  calls(method: string) {
    return this.requests.filter((request) => request.method === method).map(({ args }) => args);
  }

  event(event, options = {}) {
    const envelope = { type: "event_callback", team_id: TEAM, event_id: this.id("Ev") };
    return this.deliver("events_api", { ...envelope, event: { event_ts: this.ts(), ...event } }, options);
  }

  /** `status` is 200 once acknowledged, and undefined when nothing answered. `body` is what came with that. */
  async deliver(type: "events_api" | "interactive" | "slash_commands", payload, { silent = false, ...options } = {}) {
    const send = (retry = 0) => {
      const sent = this.socketMode
        ? this.sockets.send(type, payload, retry)
        : this.#post(type, payload, retry, options);
      return this.delivering(sent.catch(() => undefined));
    };
    return { ...(silent ? {} : await send()), redeliver: async (retry = 1) => (await send(retry))?.status };
  }

  async #post(type, payload, retry, { secret = this.secret, time = Math.floor(Date.now() / 1000) }) {
    if (!this.target) return undefined;
    const json = JSON.stringify(payload);
    const isJson = type === "events_api";
    const body = isJson ? json : String(new URLSearchParams(type === "interactive" ? { payload: json } : payload));
    const headers = {
      "content-type": isJson ? "application/json" : "application/x-www-form-urlencoded",
      "x-slack-request-timestamp": String(time),
      "x-slack-signature": `v0=${createHmac("sha256", secret).update(`v0:${time}:${body}`).digest("hex")}`,
      ...(retry > 0 && { "x-slack-retry-num": String(retry), "x-slack-retry-reason": "http_timeout" }),
    };
    const response = await fetch(this.target, { method: "POST", headers, body });
    const text = await response.text();
    return { status: response.status, body: text.startsWith("{") ? JSON.parse(text) : text };
  }

  override down() {
    this.sockets.drop();
    return super.down();
  }

  createServer() {
    return serve(this);
  }
}

export async function startSlack(options: { socketMode?: boolean } = {}) {
  const slack = Object.assign(new FakeSlack(), options);
  await slack.up();
  onTestFinished(() => {
    slack.target = undefined;
    return slack.down();
  });
  return slack;
}
