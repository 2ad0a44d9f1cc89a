// GitHub, Slack, Telegram and a model on one loopback port. They check nothing, so that they take little of the machine.
import { createHmac, generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { Agent, createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const SECRET = "a-secret-for-the-benchmark";
export const ANSWER = "It is version 4.";
export const FIRST_WORD = "Presently";
const SLOW_WORDS = `${FIRST_WORD} ${"and so on, ".repeat(8)}${ANSWER}`.split(/(?= )/);
const WORD_MS = 30;
const QUESTION = "which version is this?";

/** `answered` resolves with the time at which the answer arrived. */
export type Ask = { send(): Promise<unknown>; answered: Promise<number> };

type Route = [RegExp, (body, ...captured: string[]) => unknown];

const sign = (body: string) => createHmac("sha256", SECRET).update(body).digest("hex");
const event = (chunk: object) => `data: ${JSON.stringify(chunk)}\n\n`;
const seconds = () => Math.floor(Date.now() / 1000);

export async function startWorld(target: string) {
  const agent = new Agent({ keepAlive: true });
  const waiting = new Map<string, (at: number) => void>();
  const issues = new Map();
  const model = { promptLength: 0, onCall: async () => {}, isSlow: false, firstTokenAt: 0 };
  /** Hears each request to Slack or Telegram that shows a slow answer's first word. */
  const reader = { onFirstWord: () => {} };
  let serial = 1000;
  let updates = [];
  let wakePoll = () => {};

  const post = (path: string, headers, body: string) =>
    new Promise<void>((resolve, reject) => {
      const options = { method: "POST", agent, headers: { "content-type": "application/json", ...headers } };
      request(target + path, options, (response) => {
        response.resume();
        if (response.statusCode === 200) resolve();
        else reject(new Error(`${path} answered ${response.statusCode}`));
      })
        .on("error", reject)
        .end(body);
    });

  const expect = (place: number | string) => new Promise<number>((resolve) => waiting.set(String(place), resolve));
  function hear(place: number | string, said: string) {
    if (!said.includes(ANSWER)) return;
    waiting.get(String(place))?.(performance.now());
    waiting.delete(String(place));
  }

  function written(body: string, login: string) {
    const [id, time] = [++serial, new Date().toISOString()];
    const user = { login, type: login.endsWith("[bot]") ? "Bot" : "User" };
    return { id, body, user, html_url: `https://github.example/${id}`, created_at: time, updated_at: time };
  }

  /** Each is in a repository and an installation of its own, so that no pacing applies and nothing is cached. */
  function issue(): number {
    const opening = { ...written("It began on Tuesday.", "ada"), number: 1, title: "Slow start", state: "open" };
    const { id } = opening;
    const repository = { id, name: "api", full_name: `org${id}/api`, owner: { login: `org${id}` }, private: false };
    issues.set(String(id), { issue: opening, repository, installation: { id }, comments: [] });
    return id;
  }

  function comment(id: number | string, words: string, login = "ada") {
    const { comments, ...about } = issues.get(String(id));
    const made = written(words, login);
    const body = JSON.stringify({ action: "created", ...about, comment: made, sender: made.user });
    const headers = {
      "x-github-event": "issue_comment",
      "x-github-delivery": randomUUID(),
      "x-hub-signature-256": `sha256=${sign(body)}`,
    };
    if (words.includes("@")) comments.push(made);
    return { made, send: () => post("/api/github/webhooks", headers, body) };
  }

  const asks: Record<"github" | "slack" | "telegram", (isDm?: boolean) => Ask> = {
    github() {
      const id = issue();
      return { send: comment(id, `@heddle ${QUESTION}`).send, answered: expect(id) };
    },
    slack(isDm) {
      const [channel, ts] = [`${isDm ? "D" : "C"}${++serial}`, `${seconds()}.${String(serial).padStart(6, "0")}`];
      const event = {
        type: isDm ? "message" : "app_mention",
        user: "U0ADA",
        text: `<@U0BOT> ${QUESTION}`,
        channel,
        ts,
        event_ts: ts,
      };
      const body = JSON.stringify({ type: "event_callback", team_id: "T0TEAM", event_id: `Ev${serial}`, event });
      const time = seconds();
      const headers = { "x-slack-request-timestamp": time, "x-slack-signature": `v0=${sign(`v0:${time}:${body}`)}` };
      return { send: () => post("/slack/events", headers, body), answered: expect(channel) };
    },
    telegram(isDm) {
      const chat = isDm ? { id: 1001, type: "private" } : { id: -++serial, type: "supergroup", title: "Team" };
      const from = { id: 1001, is_bot: false, first_name: "Ada" };
      const entities = [{ type: "mention", offset: 0, length: "@heddle_bot".length }];
      const message = { message_id: ++serial, date: seconds(), chat, from, text: `@heddle_bot ${QUESTION}`, entities };
      async function send() {
        updates.push({ update_id: ++serial, message });
        wakePoll();
      }
      return { send, answered: expect(chat.id) };
    },
  };

  async function* slowly(end: string) {
    model.firstTokenAt = performance.now();
    for (const content of SLOW_WORDS) {
      yield event({ choices: [{ delta: { content } }] });
      await sleep(WORD_MS);
    }
    yield end;
  }

  const routes: Route[] = [
    [/^GET \/app$/, () => ({ slug: "heddle" })],
    [/^GET \/app\/(?:installations|hook\/deliveries)$/, () => []],
    [/access_tokens$/, () => ({ token: `ghs_${++serial}`, expires_at: "2100-01-01T00:00:00Z", permissions: {} })],
    [/^GET \/repos\/org(\d+)\/api\/issues\/1$/, (_, id) => issues.get(id).issue],
    [/^GET \/repos\/org(\d+)\/api\/issues\/1\/comments$/, (_, id) => issues.get(id).comments],
    [/^POST \/repos.*\/reactions$/, () => ({ id: ++serial })],
    [
      /^POST \/repos\/org(\d+)\/api\/issues\/1\/comments$/,
      ({ body }, id) => {
        hear(id, body);
        // GitHub tells an App of its own comments too.
        const { made, send } = comment(id, body, "heddle[bot]");
        send().catch(() => {});
        return made;
      },
    ],
    [/auth\.test$/, () => ({ ok: true, team_id: "T0TEAM", user_id: "U0BOT", bot_id: "B0BOT", user: "heddle", url })],
    [/conversations\.info$/, ({ channel: id }) => ({ ok: true, channel: { id, name: id, is_private: false } })],
    [/users\.info$/, ({ user: id }) => ({ ok: true, user: { id, team_id: "T0TEAM", name: "ada", profile: {} } })],
    [
      /chat\.(?:postMessage|startStream|update)$/,
      (body) => {
        hear(body.channel, JSON.stringify(body));
        return { ok: true, channel: body.channel, ts: `${seconds()}.${++serial}` };
      },
    ],
    [/^POST \/slack\//, () => ({ ok: true, members: ["U0ADA"], channels: [], messages: [] })],
    [/getMe$/, () => ({ ok: true, result: { id: 42, username: "heddle_bot", can_read_all_group_messages: true } })],
    [
      /getUpdates$/,
      async ({ offset = 0 }) => {
        updates = updates.filter(({ update_id }) => update_id >= offset);
        if (updates.length === 0) await new Promise<void>((resolve) => (wakePoll = resolve));
        return { ok: true, result: updates };
      },
    ],
    [
      /(?:sendMessage|editMessageText)$/,
      (body) => {
        hear(body.chat_id, body.text);
        return { ok: true, result: { message_id: 2, date: seconds(), chat: { id: body.chat_id } } };
      },
    ],
    [/^POST \/bot/, () => ({ ok: true, result: true })],
    [
      /chat\/completions$/,
      async ({ messages, tools = [], stream }) => {
        model.promptLength = JSON.stringify([messages, tools]).length;
        await model.onCall();
        const message = { role: "assistant", content: ANSWER };
        const usage = { prompt_tokens: Math.ceil(model.promptLength / 4), completion_tokens: 6 };
        if (!stream) return { choices: [{ finish_reason: "stop", message }], usage };
        const end = `${event({ choices: [{ finish_reason: "stop" }] })}${event({ usage })}data: [DONE]\n\n`;
        return model.isSlow ? Readable.from(slowly(end)) : event({ choices: [{ delta: message }] }) + end;
      },
    ],
    [/^GET \/v1\/models/, () => ({ data: [] })],
  ];

  async function answer(line: string, raw: string) {
    if (model.isSlow && !line.includes("/v1/") && raw.includes(FIRST_WORD)) reader.onFirstWord();
    const body = raw.startsWith("{") ? JSON.parse(raw) : Object.fromEntries(new URLSearchParams(raw));
    const [pattern, route] = routes.find(([each]) => each.test(line)) ?? [];
    return route?.(body, ...(line.match(pattern)?.slice(1) ?? []));
  }

  const server = createServer({ keepAliveTimeout: 300_000 }, (incoming, response) => {
    text(incoming)
      .then((raw) => answer(`${incoming.method} ${incoming.url?.split("?")[0]}`, raw))
      .then((body) => {
        if (body instanceof Readable) return void body.pipe(response.setHeader("content-type", "text/event-stream"));
        if (typeof body === "string") return void response.setHeader("content-type", "text/event-stream").end(body);
        response.writeHead(body ? 200 : 404, { "content-type": "application/json" });
        response.end(JSON.stringify(body ?? { message: "Not Found" }));
      })
      .catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const env = {
    APP_ID: "7",
    PRIVATE_KEY: privateKey.export({ type: "pkcs1", format: "pem" }).toString(),
    WEBHOOK_SECRET: SECRET,
    GITHUB_API_URL: url,
    SLACK_BOT_TOKEN: "xoxb-for-the-benchmark",
    SLACK_SIGNING_SECRET: SECRET,
    SLACK_API_URL: `${url}/slack/`,
    TELEGRAM_BOT_TOKEN: "42:a-token-for-the-benchmark",
    TELEGRAM_API_URL: url,
    OPENAI_API_KEY: "none",
    OPENAI_BASE_URL: `${url}/v1`,
    HEDDLE_FAST_MODEL: "instant",
    HEDDLE_STRONG_MODEL: "instant",
    HEDDLE_API_TOKEN: "an-api-token-for-the-benchmark",
    HEDDLE_ADMINS: "github:ada,slack:U0ADA,telegram:1001",
  };

  function close() {
    agent.destroy();
    server.close().closeAllConnections();
  }
  return { env, asks, issue, comment, model, reader, target, close };
}

export type World = Awaited<ReturnType<typeof startWorld>>;
