import { htmlToText } from "../../../../core/documents/html.ts";

// No method of Slack's reads a canvas. It is a file, which comes as a web page.

export const CANVAS = "application/vnd.slack-docs";

/** A sign-in page comes with the same type and status. */
export const isCanvas = (content: Buffer): boolean => content.includes("quip-canvas-content");

export async function wordsOfCanvas(content: Buffer, signal: AbortSignal): Promise<Buffer> {
  const html = String(content)
    .replace(/<(\/?)lnk\b/g, "<$1a")
    .replace(/<li\b[^<>]*\bclass=["']checked\b[^<>]*>/g, "$&[done] ");
  return Buffer.from(await htmlToText(html, signal));
}
