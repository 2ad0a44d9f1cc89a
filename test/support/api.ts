import { execFile } from "node:child_process";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { onTestFinished } from "vitest";
import { packagePath } from "../../core/package-path.ts";
import { startHeddle, until } from "./heddle.ts";
import { createFolder, NODE_OPTIONS } from "./product.ts";

export const ADMIN_TOKEN = "token-of-the-test-admin";

/** A caller of `/api/v1`. A string is sent as it is, and any other body as JSON. */
export function clientOf(url, token) {
  const authorization = `Bearer ${token}`;
  async function call(line, body?, headers = {}) {
    const [method, path] = line.split(" ");
    const sent = body === undefined ? {} : { body: typeof body === "string" ? body : JSON.stringify(body) };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers: { authorization, ...headers }, ...sent });
    const isJson = response.headers.get("content-type") === "application/json";
    return { status: response.status, ...(isJson ? await response.json() : { text: await response.text() }) };
  }

  /** Resolves with the Thread once Heddle has done all that it can there. */
  const settled = (threadId) =>
    until(async () => {
      const thread = await call(`GET /threads/${threadId}`);
      return thread.activity.state !== "working" && thread;
    });

  async function follow(threadId, headers = {}) {
    const leaving = new AbortController();
    onTestFinished(() => leaving.abort());
    const request = { headers: { authorization, ...headers }, signal: leaving.signal };
    const { body, status } = await fetch(`${url}/api/v1/threads/${threadId}/stream`, request);
    const events = [];
    const ended = body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream())
      .pipeTo(
        new WritableStream({
          write: (event) => void events.push({ ...event, ...JSON.parse(event.data), id: event.id }),
        }),
      )
      .catch(() => {});
    const replies = () => events.filter(({ event }) => event === "reply").map(({ id, text }) => `${id} ${text}`);
    return { status, events, replies, ended, leave: () => leaving.abort() };
  }

  const ask = async (text, threadId?) => settled((await call("POST /messages", { text, threadId })).threadId);
  return Object.assign(call, { token, settled, follow, ask });
}

export async function startApi() {
  const heddle = await startHeddle({ HEDDLE_API_TOKEN: ADMIN_TOKEN });
  const admin = clientOf(heddle.url, ADMIN_TOKEN);
  const withToken = async (wanted) => clientOf(heddle.url, (await admin("POST /tokens", wanted)).token);
  return { ...heddle, admin, withToken };
}

/** Runs the built `heddle` in a folder of its own, held to loopback. Await `ensureBuild()` first. */
export function commandOf(env) {
  const cwd = createFolder();
  const options = { cwd, env: { NODE_OPTIONS, ...env } };
  const run = (args, input = "") =>
    new Promise((resolve) => {
      const words = typeof args === "string" ? args.split(" ") : args;
      const child = execFile(
        process.execPath,
        [packagePath("dist/apps/bot/main.js"), ...words],
        options,
        (error, out, err) => resolve({ code: error?.code ?? 0, out, err }),
      );
      child.stdin.on("error", () => {}).end(input);
    });
  return Object.assign(run, { cwd });
}
