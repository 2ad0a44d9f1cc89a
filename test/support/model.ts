import { type IncomingMessage, type ServerResponse } from "node:http";
import { PassThrough, Readable } from "node:stream";
import { buffer, json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "./listen.ts";
import {
  asChunks,
  asCompletion,
  asEvents,
  asMessage,
  asMessageEvents,
  asResponse,
  framed,
  fromTurns,
  spell,
} from "./model-wire.ts";

type ToolReply = { tool: string; args: unknown };
type Said = string | ToolReply | (string | ToolReply)[];
type HttpReply = {
  status: number;
  body: unknown;
  headers: Record<string, string>;
};
type Pieces = Iterable<string | ToolReply> | AsyncIterable<string | ToolReply>;
type ModelReply = Said | { ending: "cutOff" | "filtered"; pieces: Pieces } | { pieces: Pieces } | HttpReply;

type WireCall = { id: string; function: { name: string; arguments: string } };
/** In the shape of Chat Completions, whichever API was called. */
type WireMessage = {
  role: string;
  content: string | null;
  tool_calls?: WireCall[];
  tool_call_id?: string;
};
type Item = Record<string, string>;
type Body = {
  model: string;
  stream?: boolean;
  messages?: WireMessage[];
  input?: Item[];
  tools?: { name?: string; function?: { name: string } }[];
};

export type ModelCall = {
  tier: "fast" | "strong";
  /** The names of the tools on offer. */
  tools: string[];
  messages: WireMessage[];
  /** Every message's text, joined. */
  text: string;
  /** The address of each picture. */
  images: string[];
  /** The last message's text. */
  last: string;
  /** The names of the tools called so far in the history. */
  called: string[];
  body: Body;
  path: string;
  headers: Record<string, unknown>;
};

const FAST_MODEL = "test-fast";
const STRONG_MODEL = "test-strong";

/** `args` is an object, or a string to send as it is. */
export const tool = (name: string, args: unknown = {}): ToolReply => ({ tool: name, args });

/** An answer that the token limit ended. */
export const cutOff = (said: Said) => ({ ending: "cutOff" as const, pieces: [said].flat() });

/** An answer that the provider's content filter ended. */
export const filtered = (said: Said) => ({ ending: "filtered" as const, pieces: [said].flat() });

/** An answer that is sent piece by piece, as a generator yields them. If that throws, the connection breaks. */
export const streamed = (pieces: Pieces) => ({ pieces });

/** A text that is sent a word at a time. */
export const paced = (text: string, pauseMs: number) =>
  streamed(
    (async function* () {
      for (const word of text.split(/(?= )/)) yield await sleep(pauseMs, word);
    })(),
  );

/** An answer that the test writes piece by piece: `model.script = () => pen.answer`. */
export function takePen() {
  const pieces = new PassThrough({ objectMode: true });
  return {
    answer: streamed(pieces),
    write: (piece) => void pieces.write(piece),
    end: (piece?) => void pieces.end(piece),
    /** Breaks the connection. */
    snap: () => void pieces.destroy(new Error("snapped")),
  };
}

/** A stream of just these events. A string is sent as it is. */
export const sse = (events: Iterable<unknown> | AsyncIterable<unknown>) =>
  http(200, Readable.from(framed(events)), { "content-type": "text/event-stream" });

/** A raw reply. A string is sent as a page, anything else as JSON. */
export const http = (status: number, body: unknown = {}, headers = {}): HttpReply => ({ status, body, headers });

const APIS = {
  "/v1/chat/completions": { read: (body) => body.messages, stream: asChunks, whole: asCompletion },
  "/v1/responses": { read: (body) => messagesOf(body.input), stream: asEvents, whole: asResponse },
  "/v1/messages": { read: fromTurns, stream: asMessageEvents, whole: asMessage },
};

/** A scripted server of all three APIs, as strict about history as the strictest real ones. See also providers.ts. */
export async function startModel(provider: { refuse?(call): HttpReply | undefined; add?(call): object } = {}) {
  async function serve(request: IncomingMessage, response: ServerResponse) {
    if (request.url?.startsWith("/v1/models")) return void response.end(JSON.stringify({ data: model.listed }));
    const reply =
      request.url === "/v1/audio/transcriptions"
        ? transcribe(request)
        : json(request).then((sent) => answer(request.url ?? "", request.headers, sent as Body));
    const { status, body, headers } = await reply.catch((error) => refusal(`the script failed: ${error}`));
    const isPage = typeof body === "string";
    response.writeHead(status, { "content-type": isPage ? "text/html" : "application/json", ...headers });
    if (body instanceof Readable) await pipeline(body, response).catch(() => {});
    else response.end(isPage ? body : JSON.stringify(body));
  }
  const { url, close } = await listen(serve);

  const model = {
    env: {
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: "key-of-the-test-model",
      HEDDLE_FAST_MODEL: FAST_MODEL,
      HEDDLE_STRONG_MODEL: STRONG_MODEL,
    },
    calls: [] as ModelCall[],
    /** The entries of its list of models. */
    listed: [{ id: FAST_MODEL }, { id: STRONG_MODEL }] as object[],
    script: ((_call) => "An answer.") as (call: ModelCall) => ModelReply | Promise<ModelReply>,
    recordings: [] as { model: string; name: string; content: string; key?: string }[],
    /** What is heard in a recording. */
    hear: (() => "A transcript.") as () => string | HttpReply,
    close,
  };

  async function transcribe(request: IncomingMessage): Promise<HttpReply> {
    const headers = { "content-type": request.headers["content-type"] ?? "" };
    const form = await new Response(await buffer(request), { headers }).formData();
    const file = form.get("file") as File;
    model.recordings.push({
      model: form.get("model") as string,
      name: file.name,
      content: await file.text(),
      key: request.headers.authorization,
    });
    const heard = model.hear();
    return typeof heard === "string" ? http(200, { text: heard }) : heard;
  }

  async function answer(path: string, headers: ModelCall["headers"], body: Body): Promise<HttpReply> {
    const api = APIS[path];
    if (!api) return http(404, "404 page not found");
    const sent = api.read(body);
    const messages = sent.map((message) =>
      Array.isArray(message.content)
        ? { ...message, content: message.content.map(({ text }) => text).join("") }
        : message,
    );
    const parts = sent.flatMap(({ content }) => (Array.isArray(content) ? content : []));
    const fault = historyFault(messages);
    if (fault) return refusal(fault);

    const texts = messages.map(({ content }) => content ?? "");
    const call: ModelCall = {
      tier: body.model === FAST_MODEL ? "fast" : "strong",
      tools: (body.tools ?? []).map((spec) => spec.function?.name ?? spec.name ?? ""),
      messages,
      text: texts.join("\n"),
      images: parts.flatMap(({ image_url }) => image_url?.url ?? image_url ?? []),
      last: texts.at(-1) ?? "",
      called: messages.flatMap(({ tool_calls = [] }) => tool_calls.map((made) => made.function.name)),
      body,
      path,
      headers,
    };
    const serial = model.calls.push(call);
    const reply = provider.refuse?.(call) ?? (await model.script(call));
    if (typeof reply === "object" && "status" in reply) return reply;
    const { pieces = [reply].flat(), ending } = Object(reply);
    const spelt = spell(pieces, ending, body, serial, provider.add?.(call));
    if (body.stream) return sse(api.stream(spelt));
    for await (const _ of spelt.pieces);
    return http(200, api.whole(spelt.whole()));
  }

  return model;
}

const refusal = (message: string) => http(400, { error: { type: "invalid_request_error", message } });

function messagesOf(input: Item[]): WireMessage[] {
  const messages: WireMessage[] = [];
  for (const item of input) {
    if (item.type === "function_call_output") {
      messages.push({ role: "tool", tool_call_id: item.call_id, content: item.output });
    } else if (item.type === "function_call") {
      if (messages.at(-1)?.role !== "assistant") messages.push({ role: "assistant", content: null });
      const turn = messages[messages.length - 1];
      const made = { id: item.call_id, function: { name: item.name, arguments: item.arguments } };
      turn.tool_calls = [...(turn.tool_calls ?? []), made];
    } else if (item.role) {
      messages.push({ role: item.role, content: item.content });
    }
  }
  return messages;
}

function historyFault(messages: WireMessage[]): string | undefined {
  const ids = new Set<string>();
  let unanswered: string[] = [];
  for (const { role, content, tool_calls = [], tool_call_id = "" } of messages) {
    if (role === "tool") {
      if (!unanswered.includes(tool_call_id)) return `the result "${tool_call_id}" follows no call`;
      unanswered = unanswered.filter((id) => id !== tool_call_id);
      continue;
    }
    if (unanswered.length > 0) break;
    if (typeof content !== "string" && tool_calls.length === 0) return "a message has neither content nor calls";
    for (const { id, function: made } of tool_calls) {
      if (!id || ids.has(id)) return `the call id "${id}" is empty or repeated`;
      if (!isJsonObject(made.arguments)) return `the arguments of "${id}" are not a JSON object`;
      ids.add(id);
      unanswered.push(id);
    }
  }
  return unanswered.length > 0 ? `the call "${unanswered[0]}" has no result` : undefined;
}

function isJsonObject(text: string) {
  try {
    return JSON.parse(text).constructor === Object;
  } catch {
    return false;
  }
}

/** Passes Heddle's trial of a model, and leaves every other call to `script`. */
export const passingTrial = (script) => (call: ModelCall) => {
  if (!call.tools.includes("look_up_ticket")) return script(call);
  const code = call.last.match(/\d{6}/)?.[0] ?? "";
  return call.called.length > 0 ? `It is ${code}.` : tool("look_up_ticket", { ticket: Number(code) });
};
