import { readUpTo } from "../../../../core/channels/bodies.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Attachment } from "../../../../core/events/event.ts";
import { oneLine } from "../../../../core/text.ts";
import { MINUTE_MS } from "../../../../core/time.ts";
import type { Call } from "./api.ts";
import { translate } from "./errors.ts";
import type { Message } from "./payloads.ts";
import { blocksIn } from "./rich-message.ts";
import type { Settings } from "./settings.ts";

/** Telegram gives a bot nothing larger. */
const MAX_DOWNLOAD_BYTES = 20 * 1024 * 1024;
/** Enough to read a screenshot. Models scale a larger picture down. */
const MAX_PHOTO_PIXELS = 1600;

/** The name and type of what comes with none. */
const DEFAULTS = {
  photo: ["photo.jpg", "image/jpeg"],
  voice: ["voice.ogg", "audio/ogg"],
  audio: ["audio.mp3", "audio/mpeg"],
  document: ["file", "application/octet-stream"],
  video: ["video.mp4", "video/mp4"],
  video_note: ["video.mp4", "video/mp4"],
} as const;

/** How files of these types begin. Pictures are so often misnamed that one kind may pass for another. */
const SIGNATURES: [type: RegExp, start: RegExp][] = [
  [/^image\/(?:jpeg|png|gif|webp)$/, /^(?:\xff\xd8\xff|\x89PNG|GIF8|RIFF.{4}WEBP)/s],
  [/^application\/pdf$/, /%PDF-/],
];

export const filesOf = (message: Message): Attachment[] =>
  [message, ...blocksIn(message.rich_message ?? {})].flatMap(filesIn);

function filesIn(holder: Pick<Message, keyof typeof DEFAULTS>): Attachment[] {
  const sizes = holder.photo?.toSorted((one, other) => one.width - other.width) ?? [];
  const photo = sizes.findLast(({ width, height }) => Math.max(width, height) <= MAX_PHOTO_PIXELS) ?? sizes[0];
  return Object.entries(DEFAULTS).flatMap(([kind, [name, mimeType]]) => {
    const file = { ...holder, photo }[kind as keyof typeof DEFAULTS];
    if (!file) return [];
    return {
      name: oneLine(file.file_name ?? "", 200) || name,
      mimeType: file.mime_type ?? mimeType,
      bytes: file.file_size,
      address: { file: file.file_id },
    };
  });
}

export function createDownload(call: Call, { apiUrl, token }: Settings) {
  async function download({ name, mimeType, bytes = 0, address }: Attachment, maxBytes: number): Promise<Buffer> {
    const limit = Math.min(maxBytes, MAX_DOWNLOAD_BYTES);
    const tooLarge = new OutsideError("invalid", `${name} is over the limit of ${showSize(limit)}`);
    if (bytes > limit) throw tooLarge;

    const signal = AbortSignal.timeout(MINUTE_MS);
    const { file_path } = await call("getFile", { file_id: String(address.file) }, signal);
    const response = await fetch(`${apiUrl}/file/bot${token}/${file_path}`, { signal });
    if (!response.ok) {
      await response.body?.cancel();
      const kind = response.status >= 500 || response.status === 429 ? "no_answer" : "not_found";
      throw new OutsideError(kind, `Telegram did not hand over ${name} (status ${response.status})`);
    }
    const content = await readUpTo(response.body, limit);
    if (!content) throw tooLarge;

    const start = content.toString("latin1", 0, 1024);
    if (SIGNATURES.some(([type, signature]) => type.test(mimeType) && !signature.test(start))) {
      throw new OutsideError("invalid", `${name} is not the ${mimeType} that it claims to be`);
    }
    return content;
  }

  return (file: Attachment, maxBytes: number): Promise<Buffer> =>
    download(file, maxBytes).catch((error: unknown) => Promise.reject(translate(error, token)));
}

const showSize = (bytes: number) =>
  bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${Number((bytes / 2 ** 20).toFixed(1))} MB`;
