import { isApiError } from "../failure.ts";
import type { Image, Message } from "../model.ts";

const UNSEEN = "(The model in use could not take the pictures in this message. Say so if they matter.)";

export const dataUrl = ({ mimeType, base64 }: Image): string => `data:${mimeType};base64,${base64}`;

export const hasImages = (message: Message): boolean => message.role === "user" && Boolean(message.images?.length);

/** No two servers word this alike, and some local ones give it as a 500. */
export function mayRefuseImages(error: unknown): boolean {
  if (!isApiError(error)) return false;
  return [400, 404, 413, 415, 422].includes(error.status ?? 0) || /image|vision|multi-?modal/i.test(error.message);
}

export const withoutImages = (message: Message): Message =>
  hasImages(message) ? { role: "user", text: `${UNSEEN}\n\n${message.text}` } : message;
