import type { EffectContent, Recipient } from "../effects/effect.ts";
import { writeMarkdown } from "../markdown/write.ts";
import type { Services } from "../services.ts";
import type { Thread } from "../threads/threads.ts";

/** A message that notifies one person, in whichever way its Channel has. In their own DM they need no mention. */
export function addressed(services: Services, { place }: Thread, whom: Recipient | undefined, text: string) {
  if (!whom || place.owner) return { kind: "message", text } satisfies EffectContent;
  const channel = services.channels.get(place.channel);
  const to = channel?.isReader && whom.id.startsWith(`${place.channel}:`) ? whom : undefined;
  // Where they cannot be notified, it still says whom it is for.
  const mention = to ? channel?.mentionOf?.(to.name) : `${writeMarkdown({ type: "text", value: whom.name })}:`;
  const gap = /^[\p{L}\p{N}]/u.test(text) ? " " : "\n\n";
  return { kind: "message", text: mention ? mention + gap + text : text, to } satisfies EffectContent;
}
