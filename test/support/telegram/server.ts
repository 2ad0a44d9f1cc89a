import { createServer, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { FakeTelegram } from "./index.ts";
import { Refusal } from "./markup.ts";
import { METHODS } from "./methods.ts";

/** A `status` refuses in Telegram's manner, unless a raw `body` is given. */
export type Reply = { status?: number; description?: string; parameters?: object; body?: unknown; drop?: boolean };

export function serve(telegram: FakeTelegram) {
  async function respond(request: IncomingMessage, response) {
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    const { status = 200, description, parameters, body, drop } = await handle(telegram, request, gone.signal);
    if (drop) return void request.socket.destroy();
    const answer = body ?? { ok: false, error_code: status, description: description ?? "Injected", parameters };
    response
      .writeHead(status)
      .end(typeof answer === "string" || Buffer.isBuffer(answer) ? answer : JSON.stringify(answer));
  }
  return createServer(
    { keepAliveTimeout: 300_000 },
    (request, response) => void respond(request, response).catch(() => response.destroy()),
  );
}

async function handle(telegram: FakeTelegram, request: IncomingMessage, gone: AbortSignal): Promise<Reply> {
  const [, isFile, token, name] = request.url.match(/^(\/file)?\/bot([^/]+)\/(?:documents\/)?(.*)$/) ?? [];
  const args = readArgs(request.headers["content-type"], await text(request));
  const method = isFile ? "download" : name;
  telegram.requests.push({ method, args });

  async function answer(): Promise<Reply> {
    if (!token || !(isFile ? telegram.files.has(name) : METHODS[name]))
      return { status: 404, description: "Not Found" };
    if (token !== telegram.token) return { status: 401, description: "Unauthorized" };
    if (isFile) return { body: telegram.files.get(name) };
    try {
      return { body: { ok: true, result: (await METHODS[name](telegram, args, gone)) ?? true } };
    } catch (error) {
      if (!(error instanceof Refusal)) return { status: 500, description: `The fake failed: ${error.stack}` };
      telegram.refused.push(error.message);
      return { status: error.code, description: error.message, parameters: error.parameters };
    }
  }

  return telegram.intercepting(method, args, answer);
}

/** JSON, or a form that carries one text file as `document`. */
function readArgs(contentType = "", body = "") {
  const boundary = contentType.match(/boundary=(.+)/)?.[1];
  if (!boundary) return JSON.parse(body || "{}");
  const fields = body
    .split(`--${boundary}`)
    .slice(1, -1)
    .map((part) => {
      const [, name, file_name, content] = part.match(/name="(.+?)"(?:;filename=([^\r]+))?.*?\r\n\r\n(.*)\r\n$/s);
      return file_name ? ["document", { file_name, content }] : [name, content];
    });
  return Object.fromEntries(fields.filter(([name, value]) => name !== "document" || value.file_name));
}
