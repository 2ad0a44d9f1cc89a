import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { messageOf, NoAnswerError } from "../../core/plugins/calls.ts";
import { SECOND_MS } from "../../core/time.ts";
import type { ServerConfig } from "./config.ts";
import type { Connection } from "./connection.ts";
import { ExpiredError, SignInError } from "./errors.ts";

const FRESH_MS = 10 * SECOND_MS;

type Options = {
  /** Those that it had before this process began. */
  tools?: Tool[];
  /** Hears each time that it is found to work, or not to. */
  onChecked?: (server: McpServer) => Promise<void>;
};

/** One MCP server, connected again whenever it is needed and has gone. */
export class McpServer {
  /** What was last found wrong with it, until it works again. */
  fault?: unknown;
  checkedAt = 0;
  #latest?: Connection;
  #connecting?: Promise<Connection>;
  #checking?: Promise<void>;
  #closing: Promise<unknown> = Promise.resolve();
  readonly #stopping = new AbortController();

  constructor(
    private readonly config: ServerConfig,
    private readonly folder: string,
    private readonly options: Options = {},
  ) {}

  /** They stay on offer while the server is down, so that a call can say what is wrong. */
  get tools(): Tool[] {
    return this.#latest?.tools ?? this.options.tools ?? [];
  }

  get isOpen(): boolean {
    return !!this.#latest?.isOpen && !this.fault;
  }

  /** It is open, and was lately seen to answer. */
  get isFresh(): boolean {
    return this.isOpen && Date.now() - this.checkedAt <= FRESH_MS;
  }

  async open(): Promise<Connection> {
    this.#stopping.signal.throwIfAborted();
    if (this.#latest?.isOpen) return this.#latest;
    this.#connecting ??= this.#connect().finally(() => (this.#connecting = undefined));
    return this.#connecting;
  }

  async #connect(): Promise<Connection> {
    this.#closing = Promise.allSettled([this.#closing, this.#latest?.close()]).then(() => {});
    try {
      // The SDK is loaded only where there is a server.
      const { connect } = await import("./connection.ts");
      this.#latest = await connect(this.config, this.folder, this.#stopping.signal);
      await this.#note();
      return this.#latest;
    } catch (error) {
      await this.#note(error);
      throw error;
    }
  }

  async #note(fault?: unknown): Promise<void> {
    if (this.#stopping.signal.aborted) return;
    Object.assign(this, { fault, checkedAt: Date.now() });
    await this.options.onChecked?.(this);
  }

  /** Finds out how it is. It never fails, but leaves its `fault`. */
  check(): Promise<void> {
    return (this.#checking ??= this.#check().finally(() => (this.#checking = undefined)));
  }

  async #check(): Promise<void> {
    const latest = this.#latest;
    // A command's end is seen at once, but a remote server's only by asking.
    if (latest?.isOpen && "url" in this.config) await latest.list().catch(() => (latest.isOpen = false));
    await (latest?.isOpen ? this.#note() : this.open().catch(() => {}));
  }

  async call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<string> {
    const once = async () => {
      const connection = await this.open().catch((error: unknown) => {
        if (error instanceof SignInError) throw error;
        throw new Error(`its MCP server is down, so nothing was done (${messageOf(error)})`);
      });
      return connection.call(name, args, signal);
    };
    try {
      const result = await once().catch((error: unknown) =>
        error instanceof ExpiredError ? once() : Promise.reject(error),
      );
      if (this.fault) await this.#note();
      return result;
    } catch (error) {
      if (error instanceof NoAnswerError) void this.check();
      if (!(error instanceof SignInError)) throw error;
      if (error !== this.fault) await this.#note(error);
      throw new Error(`nothing was done, because Heddle cannot get in to its MCP server. ${error.message}`);
    }
  }

  /** Calls that are under way end first. */
  async close(): Promise<void> {
    this.#stopping.abort();
    await this.#connecting?.catch(() => {});
    await Promise.all([this.#closing, this.#latest?.close()]);
  }
}
