import { createLog } from "../../../core/logs/log.ts";
import { createModels } from "../../../core/models/index.ts";
import { http, startModel } from "../../support/model.ts";

export const user = (text) => ({ role: "user", text });
export const TOOLS = [{ name: "look", description: "Looks.", parameters: { type: "object", properties: {} } }];

/** A Chat Completions reply with just this message. */
export const saying = (message, rest = {}) => http(200, { choices: [{ message }], ...rest });

export function connect(env) {
  const logged = [];
  const log = createLog("warn", (text) => text, { write: (line) => logged.push(JSON.parse(line)) });
  const models = createModels(env, log);
  const signal = new AbortController().signal;
  const ask = (request = {}) =>
    models.complete({ tier: "fast", messages: [user("Hello")], tools: [], urgent: false, signal, ...request });
  return { models, ask, logged };
}

export async function setUp(settings = {}) {
  const model = await startModel();
  return { model, ...connect({ ...model.env, ...settings }) };
}

/** The history after an answer, with a result for each of its calls. */
export const after = (answer) => [
  user("Hello"),
  JSON.parse(JSON.stringify({ role: "assistant", ...answer })),
  ...answer.calls.map(({ id }) => ({ role: "tool", callId: id, text: "Seen." })),
  user("Go on"),
];
