/**
 * Heddle's plugin interface. It is types alone: `import type { Plugin } from "heddle/plugin"`.
 * Later releases may add optional fields to what a plugin gives, and any fields to what it is given.
 */

/** A plugin's default export. Commands call it too, so it should only read settings. To stop the start, throw. */
export type Plugin = (host: {
  /** The environment, over `.env`. */
  settings: Readonly<Record<string, string | undefined>>;
}) => Additions | Promise<Additions>;

/** Each by its name: up to 40 lower-case letters, digits and underscores, starting with a letter. */
export interface Additions {
  tools?: Record<string, Tool>;
  channels?: Record<string, Channel>;
  providers?: Record<string, Provider>;
}

/** Roles and policies know it as `plugin_NAME`. */
export interface Tool {
  description: string;
  /** The JSON Schema of an object. A call that does not fit it never reaches `run`. */
  parameters: Record<string, unknown>;
  /** It changes nothing, so it needs no Approval and may run twice. Any other counts as irreversible. */
  readOnly?: boolean;
  /** The model is told the result, or the message of what is thrown. `signal` aborts after a minute. */
  run(args: Record<string, unknown>, call: { signal: AbortSignal }): string | Promise<string>;
}

/** A chat service. Each of its chats is one private Thread. */
export interface Channel {
  /** Answers `POST /channels/NAME`, and must itself check who is calling. */
  webhook?(request: Request, receive: Receive): Promise<Response>;
  /** Polls or holds a socket until `signal` aborts. It runs on one process at a time, and again if it ends. */
  listen?(receive: Receive, signal: AbortSignal): Promise<void>;
  /** Whether this user is one of the team, and so may ask. */
  trusts(userId: string, chatId: string): boolean | Promise<boolean>;
  /** Posts Markdown of any length. It is not called again after a failure, unless that is `Retryable`. */
  send(message: { chatId: string; text: string }, call: { signal: AbortSignal }): Promise<void>;
}

/** Resolves once the message is stored, so acknowledge it only then. Giving one twice is harmless. */
export type Receive = (message: Message) => Promise<void>;

export interface Message {
  /** Unique within its chat. */
  id: string;
  chatId: string;
  userId: string;
  userName?: string;
  /** Without Heddle's name. Leave out what bots and Heddle itself wrote. */
  text: string;
  /** It mentions Heddle, or is in a DM. Any other is kept as context. */
  addressed: boolean;
}

/** A way to models that speak no OpenAI-compatible API. */
export interface Provider {
  /** Throw a `Retryable` for a rate limit or an outage. */
  complete(request: ModelRequest, call: { signal: AbortSignal }): Promise<ModelAnswer>;
}

export interface ModelRequest {
  model: string;
  messages: (
    | { role: "system" | "user"; text: string; images?: { mimeType: string; base64: string }[] }
    | { role: "assistant"; text: string; calls: ToolCall[] }
    | { role: "tool"; callId: string; text: string }
  )[];
  tools: { name: string; description: string; parameters: Record<string, unknown> }[];
  maxOutputTokens: number;
}

export interface ModelAnswer {
  text: string;
  calls?: ToolCall[];
  /** The token limit ended it. */
  cutOff?: boolean;
  /** Budgets count it. Estimated where absent. */
  usage?: { inputTokens: number; outputTokens: number };
}

export interface ToolCall {
  id: string;
  name: string;
  /** JSON. */
  args: string;
}

/** An error which says that nothing was done, and that a later try may work. */
export type Retryable = Error & { retryable: true };
