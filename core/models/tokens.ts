import type { Message, ModelRequest, ToolSpec } from "./model.ts";

/** Tokenisers give English about four bytes a token, code about three, and a CJK character (three bytes) about one. */
const BYTES_PER_TOKEN = 3;

/** A cheap guess that needs no tokeniser, and errs high for prose. */
export const estimateTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

/** What providers charge for the largest picture that they do not scale down. */
const IMAGE_TOKENS = 2500;

export function promptTokens(messages: Message[], tools: ToolSpec[] = []): number {
  const images = messages.flatMap((message) => (message.role === "user" && message.images) || []);
  const words = JSON.stringify([messages.map((message) => ({ ...message, images: undefined })), tools]);
  return estimateTokens(words) + images.length * IMAGE_TOKENS;
}

/** Of the words alone, to set beside a server's count. */
export function estimatePrompt({ messages, tools }: ModelRequest): number {
  const texts = messages.flatMap((message) => [
    message.text,
    ...("calls" in message ? message.calls.map(({ args }) => args) : []),
  ]);
  return texts.reduce((sum, text) => sum + estimateTokens(text), estimateTokens(JSON.stringify(tools)));
}
