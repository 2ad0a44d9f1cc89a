import type { APIMessage } from "@discordjs/core";
import { readUpTo } from "../../../../core/channels/bodies.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Attachment } from "../../../../core/events/event.ts";
import { oneLine } from "../../../../core/text.ts";
import { MINUTE_MS } from "../../../../core/time.ts";
import type { Call } from "./api.ts";
import { translate } from "./errors.ts";

const attachmentsOf = ({ attachments, message_snapshots: forwards = [] }: APIMessage) => [
  ...attachments,
  ...forwards.flatMap(({ message }) => message.attachments),
];

export const filesOf = (message: APIMessage): Attachment[] =>
  attachmentsOf(message).map(({ id, filename, content_type: type, size }) => ({
    name: oneLine(filename, 200),
    mimeType: type?.split(";")[0] ?? "application/octet-stream",
    bytes: size,
    address: { channel: message.channel_id, message: message.id, file: id },
  }));

/** A file's link expires, so a fresh one is taken from its message. It is fetched with no token. */
export async function download(call: Call, { name, address }: Attachment, maxBytes: number): Promise<Buffer> {
  const message = await call((api) => api.channels.getMessage(String(address.channel), String(address.message)));
  const file = attachmentsOf(message).find(({ id }) => id === address.file);
  if (!file) throw new OutsideError("not_found", `${name} has been removed from its message`);
  try {
    const { ok, status, body } = await fetch(file.url, { signal: AbortSignal.timeout(MINUTE_MS) });
    if (!ok) {
      await body?.cancel();
      const kind = status >= 500 || status === 429 ? "no_answer" : "not_found";
      throw new OutsideError(kind, `Discord did not hand over ${name} (status ${status})`);
    }
    const content = await readUpTo(body, maxBytes);
    if (!content) throw new OutsideError("invalid", `${name} is over the limit of ${maxBytes / 2 ** 20} MB`);
    return content;
  } catch (error) {
    throw translate(error);
  }
}
