import type { APIError, OpenAI } from "openai";
import type { Answer, Message, ToolSpec, Usage } from "./model.ts";

/** A message's `carry` is here only when this same model and API made it. */
export type ApiRequest = {
  model: string;
  messages: Message[];
  tools: ToolSpec[];
  maxOutputTokens: number;
  /** This model has refused the usual form of a request, as `Api.isFuss` tells. */
  isFussy: boolean;
};

/** As the server gave it, with nothing mended. */
export type ApiReply = { answer: Answer; usage: { [Count in keyof Usage]?: number | null } };

/** One of the two wire formats. */
export interface Api {
  /** Whether this refuses only a field that a request can do without. */
  isFuss(error: APIError): boolean;
  send(client: OpenAI, request: ApiRequest, signal: AbortSignal): Promise<unknown>;
  read(body: unknown): ApiReply;
}
