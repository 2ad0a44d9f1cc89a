import type { Remark, ReviewThread } from "../../core/forge/forge.ts";
import { clip, oneLine } from "../../core/text.ts";
import { showTime } from "../../core/time.ts";
import { escapeTags, quoted, tagged } from "../../workers/agent/quote.ts";

const HUNK_LINES = 4;

export const quoteRemark = ({ author, text, url, sentAt, replyTo }: Remark): string =>
  tagged("event", { from: author, at: showTime(sentAt), url, "reply-to": replyTo }, escapeTags(text));

/** `hasCode` adds the lines that it is about, which may be a fork's. */
export function quoteThread(thread: ReviewThread, hasCode = false): string {
  const { id, path, line, startLine, hunk, isOutdated, isResolved, remarks } = thread;
  const where = line ? `:${startLine ? `${startLine}-` : ""}${line}` : "";
  const state = `${isResolved ? "resolved" : "unresolved"}${isOutdated ? ", and that code has changed since" : ""}`;
  const code = hasCode && line && quoted(clip(hunk.split("\n").slice(-HUNK_LINES).join("\n"), 800), { of: path });
  const heading = `Review thread ${id}, on ${JSON.stringify(oneLine(path, 300) + where)} (${state}):`;
  return [heading, code, ...remarks.map(quoteRemark)].filter(Boolean).join("\n");
}
