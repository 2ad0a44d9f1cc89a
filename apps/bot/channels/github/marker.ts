/** A marker counts only at the very start of a body, where no text can forge it or swallow it in a code block. */
const MARKER = /^<!-- heddle:([\w-]+):\d+ -->(?:\r?\n){0,2}/;

export const markerOf = (effectId: string, part: number): string => `<!-- heddle:${effectId}:${part} -->`;

export const mark = (marker: string, text: string): string => `${marker}\n\n${text}`;

/** Only for Heddle's own messages: anyone can type a marker. */
export function unmark(body: string): { effectId?: string; text: string } {
  const [marker = "", effectId] = body.match(MARKER) ?? [];
  return { effectId, text: body.slice(marker.length) };
}

/** For a body that gets no marker of its own. */
export const withoutForgedMarker = (text: string): string => text.replace(/^\s*<!-- heddle:/, "<!-- heddle ");
