import { z } from "zod";
import { readUpTo } from "../../../../core/channels/bodies.ts";
import type { Sent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Attachment } from "../../../../core/events/event.ts";
import { MINUTE_MS } from "../../../../core/time.ts";
import type { Api } from "./api.ts";
import { CANVAS, isCanvas, wordsOfCanvas } from "./canvas.ts";
import { statusError, translate } from "./errors.ts";
import { file, id, nothing } from "./payloads.ts";
import type { Where } from "./threads.ts";

const MAX_REDIRECTS = 3;
const SLACK_ORIGIN = /^https:\/\/(?:[\w-]+\.)*slack(?:-gov)?\.com$/;

export function attachmentOf({ id, name, title, mimetype, size, url_private }: z.infer<typeof file>): Attachment {
  const address = { id, url: url_private ?? null };
  if (mimetype === CANVAS) return { name: title ?? name ?? id, mimeType: CANVAS, address, isLive: true };
  return { name: name ?? id, mimeType: mimetype ?? "application/octet-stream", bytes: size, address };
}

/** A file from Google Drive and the like has that service's address, which must never see the token. */
function atSlack({ settings }: Api, address = "", base?: URL): URL {
  const url = URL.canParse(address, base?.href) ? new URL(address, base) : undefined;
  if (url && (SLACK_ORIGIN.test(url.origin) || url.origin === new URL(settings.apiUrl).origin)) return url;
  throw new OutsideError("invalid", "The file is kept outside Slack");
}

export async function download(
  api: Api,
  { address, bytes = 0, mimeType }: Attachment,
  maxBytes: number,
): Promise<Buffer> {
  const tooLarge = new OutsideError("invalid", `The file is over ${maxBytes.toLocaleString("en")} bytes`);
  if (bytes > maxBytes) throw tooLarge;
  // In a shared channel, an event gives only the file's id.
  const given =
    address.url ?? (await api.call("files.info", { file: address.id }, z.object({ file }))).file.url_private;
  const done = new AbortController();
  const timer = setTimeout(() => done.abort(), MINUTE_MS);
  try {
    const response = await follow(api, atSlack(api, given?.toString()), done.signal);
    if (!response.ok) throw statusError(response);
    const content = await readUpTo(response.body, maxBytes);
    if (!content) throw tooLarge;
    const isPage = response.headers.get("content-type")?.startsWith("text/html");
    if (isPage && mimeType === "text/html" && response.headers.has("content-disposition")) return content;
    if (isCanvas(content) && (isPage || mimeType === CANVAS)) return await wordsOfCanvas(content, done.signal);
    if (isPage)
      throw new OutsideError(
        "invalid",
        "Slack sent a web page in place of the file: the app needs the files:read scope",
      );
    return content;
  } catch (error) {
    throw translate(error);
  } finally {
    clearTimeout(timer);
    done.abort();
  }
}

async function follow(api: Api, url: URL, signal: AbortSignal, redirects = 0): Promise<Response> {
  const headers = { authorization: `Bearer ${api.settings.botToken}` };
  const response = await fetch(url, { headers, signal, redirect: "manual" });
  const next = response.headers.get("location");
  if (!next || response.ok || redirects === MAX_REDIRECTS) return response;
  return follow(api, atSlack(api, next, url), signal, redirects + 1);
}

export async function upload(api: Api, where: Where, name: string, text: string, signal: AbortSignal): Promise<Sent> {
  const fileId = await stage(api, name, Buffer.from(text), signal).catch((cause: unknown) => {
    // Nobody sees a file until it is shared, so up to here a missing answer is harmless.
    const error = translate(cause);
    throw error.kind === "no_answer" ? new OutsideError("unreachable", error.message) : error;
  });
  const args = { files: [{ id: fileId, title: name }], channel_id: where.channel, thread_ts: where.thread_ts };
  await api.call("files.completeUploadExternal", args, nothing, signal);
  return { id: fileId };
}

async function stage(api: Api, filename: string, body: Buffer<ArrayBuffer>, signal: AbortSignal): Promise<string> {
  if (body.length === 0) throw new OutsideError("invalid", "Slack takes no empty file");
  const schema = z.object({ file_id: id, upload_url: z.string() });
  const slot = await api.call("files.getUploadURLExternal", { filename, length: body.length }, schema, signal);
  const response = await fetch(atSlack(api, slot.upload_url), { method: "POST", body, signal, redirect: "manual" });
  await response.body?.cancel();
  if (!response.ok) throw statusError(response);
  return slot.file_id;
}
