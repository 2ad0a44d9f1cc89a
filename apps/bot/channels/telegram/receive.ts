import type { IncomingMessage, ServerResponse } from "node:http";
import { readRequest } from "../../../../core/channels/bodies.ts";
import { isSame } from "../../../../core/hash.ts";
import type { Log } from "../../../../core/logs/log.ts";
import type { Take } from "./normalise.ts";
import { type Envelope, envelope } from "./payloads.ts";

/** Many times the largest update. */
const MAX_BODY_BYTES = 1024 * 1024;

/** grammY's own callback reads a body of any size, and needs an answer from `getMe` before it takes an update. */
export function createReceiver(take: Take, secret: string | undefined, log: Log) {
  async function handle(request: IncomingMessage): Promise<[status: number, message: string]> {
    const { "x-telegram-bot-api-secret-token": given = "" } = request.headers;
    if (!secret) return [403, "Webhooks are refused until TELEGRAM_WEBHOOK_SECRET is set."];
    if (!isSame(String(given), secret)) {
      return [401, "Wrong secret: the webhook's secret_token must be the same as TELEGRAM_WEBHOOK_SECRET."];
    }
    const body = await readRequest(request, MAX_BODY_BYTES).catch(() => "");
    if (body === undefined) return [413, "The body is over 1 MB."];
    const data = parseUpdate(body);
    if (!data) return [400, "The body is not a Telegram update."];
    try {
      await take(data);
      return [200, "Stored."];
    } catch (err) {
      log.error({ update: data.update_id, err }, "A Telegram update could not be stored");
      return [503, "Not stored: send it again."];
    }
  }

  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const [status, message] = await handle(request);
    if (status >= 400 && status < 500) log.warn({ status }, `Refused a Telegram webhook. ${message}`);
    response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${message}\n`);
  };
}

function parseUpdate(body: string): Envelope | undefined {
  try {
    return envelope.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}
