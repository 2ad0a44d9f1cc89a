import type { Models, Tier } from "../../core/models/model.ts";
import { clip, fitting, linesOf } from "../../core/text.ts";

/** Whoever a page is cut for. */
export type Reader = { services: { models: Models }; role: { tier: Tier } };

const MAX_LINE_LENGTH = 1000;

/** Leaves room under the loop's own cut for a heading and for the note on how to go on. */
export const pageLength = ({ services, role }: Reader) =>
  Math.min(services.models.limits(role.tier).contextTokens * 0.6, 24_000);

/** As many lines from `from` (counted from 1) as fit in one result, and how to get the rest. */
export function page(context: Reader, lines: string[], from = 1, to = lines.length): string {
  if (from > lines.length) return `There are only ${lines.length} lines.`;
  const wanted = lines.slice(from - 1, to).map((line) => clip(line, MAX_LINE_LENGTH));
  const shown = fitting(wanted, pageLength(context));
  const next = from + shown.length;
  const more =
    shown.length < wanted.length ? [`(${lines.length} lines in all. Call again with from=${next} to go on.)`] : [];
  return [...shown, ...more].join("\n");
}

/** A text's lines, with the long ones broken so that a page loses nothing of them. */
export const toLines = (text: string): string[] =>
  text.split("\n").flatMap((line) => line.match(new RegExp(`.{1,${MAX_LINE_LENGTH / 2}}`, "gsu")) ?? [""]);

/** A file's lines, each after its number. */
export const numbered = (text: string): string[] => linesOf(text).map((line, index) => `${index + 1}\t${line}`);
