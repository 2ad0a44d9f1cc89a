import type { Write } from "../../../../core/channels/channel.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { isKind } from "./errors.ts";

export type Part = { what: string; write: Write };

/** An Effect ends at the first write that is refused, so that refusal says how far it came. */
export function inTurn(parts: Part[]): Write[] {
  if (parts.length === 1) return parts.map(({ write }) => write);
  const list = (some: Part[]) => some.map(({ what }) => what).join("; ") || "nothing";
  return parts.map(({ write }, index) => ({
    ...write,
    send: (signal) =>
      write.send(signal).catch((error: unknown) => {
        if (!isKind(error, "permission", "not_found", "invalid")) throw error;
        const standing = `Done: ${list(parts.slice(0, index))}.\nNot done: ${list(parts.slice(index))}.`;
        throw new OutsideError(error.kind, `${error.message}\n${standing}`);
      }),
  }));
}
