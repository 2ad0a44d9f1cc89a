import type { Quirk } from "../mending/quirks.ts";
import type { Answer, Fault, Message, ToolSpec, Usage } from "../model.ts";
import type { TierSettings } from "../settings.ts";

/** A message's `carry` is here only when this same model and API made it. */
export type ApiRequest = {
  model: string;
  messages: Message[];
  tools: ToolSpec[];
  maxOutputTokens: number;
  temperature?: number;
  quirks: ReadonlySet<Quirk>;
};

/** As the server gave it, with nothing mended. */
export type ApiReply = { answer: Answer; fault?: Fault; usage: { [Count in keyof Usage]?: number | null } };

/** A refusal is thrown as an `APIError` of `openai`, whichever API gave it. */
export type Send = (request: ApiRequest, signal: AbortSignal) => Promise<Response>;

/** One wire format. */
export interface Api {
  connect(settings: TierSettings): Promise<Send>;
  /** Puts a stream together into the body of a reply that is sent whole. Gives nothing if it had no proper end. */
  gather(events: AsyncIterable<unknown>, onText: (soFar: string) => void): Promise<object | undefined>;
  read(body: unknown): ApiReply;
}
