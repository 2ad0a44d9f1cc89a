import type { APIError, OpenAI } from "openai";
import type { Answer, Message, ToolSpec, Usage } from "./model.ts";
import type { Quirk } from "./presets.ts";

/** A message's `carry` is here only when this same model and API made it. */
export type ApiRequest = {
  model: string;
  messages: Message[];
  tools: ToolSpec[];
  maxOutputTokens: number;
  temperature?: number;
  /** The fields that this model has refused, as `Api.refusedIn` names them. */
  refused: ReadonlySet<Quirk>;
};

/** As the server gave it, with nothing mended. */
export type ApiReply = { answer: Answer; usage: { [Count in keyof Usage]?: number | null } };

/** One of the two wire formats. */
export interface Api {
  /** The field that this refuses, if a request can do without it. */
  refusedIn(error: APIError): Quirk | undefined;
  send(client: OpenAI, request: ApiRequest, signal: AbortSignal): Promise<Response>;
  /** Puts a stream together into the body of a reply that is sent whole. Gives nothing if it had no proper end. */
  gather(events: AsyncIterable<unknown>, onText: (soFar: string) => void): Promise<object | undefined>;
  read(body: unknown): ApiReply;
}
