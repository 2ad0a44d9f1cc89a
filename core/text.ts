/** Keeps the start, and says how much is missing. */
export function clip(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, maxLength).toWellFormed()}… [${text.length - maxLength} more characters]`;
}

export function oneLine(text: string, maxLength: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length <= maxLength ? line : `${line.slice(0, maxLength - 1).toWellFormed()}…`;
}

export const paragraphs = (...parts: (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join("\n\n");

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A run of backticks that is longer than any in `code`. */
export const fenceFor = (code: string, shortest: number): string =>
  "`".repeat((code.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));

/** A Markdown code block that nothing in `code` can close. */
export function codeBlock(code: string, language = ""): string {
  const fence = fenceFor(code, 3);
  return `${fence}${language}\n${code}\n${fence}`;
}

export function codeSpan(code: string): string {
  const ticks = fenceFor(code, 1);
  const space = code.includes("`") ? " " : "";
  return `${ticks}${space}${code.replace(/[\r\n]/g, " ")}${space}${ticks}`;
}

export const linesOf = (text: string): string[] => text.replace(/\r?\n$/, "").split(/\r?\n/);

/** As many of the first lines as fit. */
export function fitting(lines: string[], maxLength: number): string[] {
  let room = maxLength;
  return lines.filter((line) => (room -= line.length + 1) >= 0);
}

/** Bytes are read as UTF-8, and those that are not become U+FFFD. */
export const hasUnreadBytes = (text: string): boolean => text.includes("\uFFFD");

const UNREAD_BYTES =
  "(\uFFFD stands for bytes that are not UTF-8, as in a file of another encoding, unless the source holds that very sign. Do not copy it or guess at it.)";

/** Tells a model where it is shown less than the bytes say. */
export const withEncodingNote = (text: string): string => (hasUnreadBytes(text) ? `${text}\n${UNREAD_BYTES}` : text);

/** Stands in the place of words that were forgotten or deleted. */
export const ERASED = "[erased]";
