import { messageOf } from "../../core/plugins/calls.ts";
import type { ServerConfig } from "./config.ts";
import type { Connection } from "./connection.ts";

/** One MCP server, connected again whenever it is needed and has gone. */
export class McpServer {
  /** The last that worked. Its tools stay on offer while the server is down, so that a call can say what is wrong. */
  latest?: Connection;
  #connecting?: Promise<Connection>;
  readonly #stopping = new AbortController();

  constructor(
    private readonly config: ServerConfig,
    private readonly folder: string,
  ) {}

  async open(): Promise<Connection> {
    if (this.latest?.isOpen) return this.latest;
    this.#connecting ??= this.#connect().finally(() => (this.#connecting = undefined));
    return this.#connecting;
  }

  async #connect(): Promise<Connection> {
    await this.latest?.close();
    // The SDK is loaded only where a server is configured.
    const { connect } = await import("./connection.ts");
    this.latest = await connect(this.config, this.folder, this.#stopping.signal);
    return this.latest;
  }

  async call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<string> {
    const { ExpiredError } = await import("./connection.ts");
    const once = async () => {
      const connection = await this.open().catch((error: unknown) => {
        throw new Error(`its MCP server is down, so nothing was done (${messageOf(error)})`);
      });
      return connection.call(name, args, signal);
    };
    return once().catch((error: unknown) => (error instanceof ExpiredError ? once() : Promise.reject(error)));
  }

  async close(): Promise<void> {
    this.#stopping.abort();
    await this.#connecting?.catch(() => {});
    await this.latest?.close();
  }
}
