import type { IncomingMessage, ServerResponse } from "node:http";
import { loadBolt } from "./bolt.ts";
import { take } from "./normalise.ts";
import type { Workspace } from "./workspace.ts";

/** An edit of the longest message, with both versions and their blocks, stays well under this. */
const MAX_BODY_BYTES = 4 * 1024 * 1024;

type Outcome = [status: number, body?: string | object];

/** Bolt reads, verifies and parses, but its App is not used: that acknowledges an event before its listeners run. */
export function createReceiver(workspace: Workspace) {
  const { log } = workspace.host;
  const { signingSecret } = workspace.api.settings;

  async function answer(request: IncomingMessage): Promise<Outcome> {
    if (!signingSecret) return [403, "HTTP events are refused until SLACK_SIGNING_SECRET is set."];
    const { HTTPModuleFunctions: http, isValidSlackRequest } = await loadBolt();
    const buffered = await http.bufferIncomingMessage(request, MAX_BODY_BYTES).catch((error: unknown) => {
      if (!http.isRawBodyError(error) || error.status !== 413) throw error;
    });
    if (!buffered) {
      request.resume();
      return [413, "The body is over 4 MB."];
    }
    const body = buffered.rawBody.toString();
    // Slack's check of a slash command's certificate is not signed.
    if (/(?:^|&)ssl_check=1(?:&|$)/.test(body) && !request.headers["x-slack-signature"]) return [200];
    const headers = {
      "x-slack-signature": String(request.headers["x-slack-signature"]),
      "x-slack-request-timestamp": Number(request.headers["x-slack-request-timestamp"]),
    };
    if (!isValidSlackRequest({ signingSecret, body, headers })) {
      return [401, "Wrong or stale signature: check SLACK_SIGNING_SECRET, and this machine's clock."];
    }
    let payload: unknown;
    try {
      payload = http.parseHTTPRequestBody(buffered);
    } catch {
      return [400, "The body is neither JSON nor a form."];
    }
    return [200, await take(workspace, payload)];
  }

  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const [status, body = ""] = await answer(request).catch((err: unknown): Outcome => {
      log.error({ err }, "A Slack event could not be stored");
      return [503, "Not stored: send it again."];
    });
    if (status >= 400 && status < 500) log.warn({ status, reason: body }, "Refused a Slack event");
    const isText = typeof body === "string";
    response.writeHead(status, { "content-type": isText ? "text/plain; charset=utf-8" : "application/json" });
    response.end(isText ? body : JSON.stringify(body));
  };
}
