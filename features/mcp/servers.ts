import { setTimeout as sleep } from "node:timers/promises";
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import PQueue from "p-queue";
import type { Place } from "../../core/places/places.ts";
import { couldHave, type OutsideTool } from "../../core/plugins/tools.ts";
import type { Services } from "../../core/services.ts";
import { inBackground, MINUTE_MS, repeat, SECOND_MS } from "../../core/time.ts";
import type { Role } from "../../policies/role.ts";
import type { Server } from "../../workers/feature/server.ts";
import { followMcpConfig } from "./config.ts";
import { folderOf, type Listed, listedInFile, listedInStore } from "./listed.ts";
import { closeAlertsOf, recorderOf, recordFile } from "./record.ts";
import { McpServer } from "./server.ts";
import { SECRET_NAME, secretsOfHeader } from "./stored.ts";
import { renewalsDone } from "./tokens.ts";
import { mayHave, prefixOf, toolsIn } from "./tools.ts";

/** Counted from when a server is first seen. After that no Session waits for its list of tools. */
const FIRST_WAIT_MS = 15 * SECOND_MS;

/** How long after one process has changed a server another may still use it as it was. */
const FRESH_MS = SECOND_MS;

type Running = Listed & { server: McpServer; first: Promise<void> };

const ofProcess = new WeakMap<Services, Servers>();

/** A command of `heddle` runs none. */
export const serversOf = (services: Services): Servers | undefined => ofProcess.get(services);

/** One process's connections, kept in step with the file, and with the database as work needs them. One that is down holds up nothing. */
export class Servers {
  readonly running = new Map<string, Running>();
  /** Those of the console whose names the file has taken. */
  hidden: Listed[] = [];
  readonly file: ReturnType<typeof followMcpConfig>;
  readonly #turns = new PQueue({ concurrency: 1 });
  readonly #closing = new Set<Promise<void>>();
  #latest?: { at: number; done: Promise<void> };
  #stop?: () => Promise<void>;

  /** Nothing is started or contacted yet. Throws a `SettingError` for a file that is wrong. */
  constructor(private readonly host: Pick<Server, "services" | "settings" | "env" | "secret">) {
    this.file = followMcpConfig(host.env);
    ofProcess.set(host.services, this);
  }

  start(): undefined {
    void this.fresh();
    this.host.services.toolSources.push({ prefix: "mcp_", list: (place, role) => this.#toolsFor(place, role) });
    this.#stop = inBackground((signal) =>
      Promise.all([
        repeat(SECOND_MS, signal, () => this.#look().catch(this.#failed)),
        repeat(MINUTE_MS, signal, () =>
          this.fresh().then(() => this.running.forEach(({ server }) => void server.check())),
        ),
      ]),
    );
  }

  readonly #failed = (err: unknown) =>
    this.host.services.log.debug({ err }, "Could not look for new MCP servers; the last ones stay");

  async #look(): Promise<void> {
    if (!(await this.file.look())) return;
    await Promise.all([recordFile(this.host.services, this.file.fault), this.sync()]);
  }

  /** Call it before the servers are used. All the work of one moment shares one read, and an idle minute has one. */
  fresh(): Promise<void> {
    if (!this.#latest || Date.now() - this.#latest.at > FRESH_MS)
      this.#latest = { at: Date.now(), done: this.sync().catch(this.#failed) };
    return this.#latest.done;
  }

  /** Resolves once this process has what is stored now. It connects in the background. */
  sync(): Promise<void> {
    return this.#turns.add(async () => {
      const inFile = listedInFile(this.file.servers);
      const inStore = await listedInStore(this.host);
      this.hidden = inStore.filter(({ name }) => inFile.some((each) => each.name.toLowerCase() === name));
      const wanted = [...inFile, ...inStore.filter((each) => !this.hidden.includes(each))];
      for (const listed of wanted) {
        const old = this.running.get(listed.name);
        this.running.set(
          listed.name,
          old?.identity === listed.identity ? { ...old, ...listed } : await this.#run(listed),
        );
        if (old && old.identity !== listed.identity) this.#retire(old);
      }
      for (const [name, old] of this.running) {
        if (wanted.some((each) => each.name === name)) continue;
        this.running.delete(name);
        this.#retire(old);
        await closeAlertsOf(this.host.services, name);
      }
    });
  }

  /** A Role that could have none of a server's tools never waits for it. */
  async #toolsFor(place: Place, role: Role): Promise<OutsideTool[]> {
    await this.fresh();
    const { policy } = this.host.services.live;
    const wanted = [...this.running.values()].filter(
      ({ name }) => couldHave(role, prefixOf(name)) && mayHave(policy, name, role),
    );
    await Promise.all(wanted.map(({ first }) => first));
    return wanted.flatMap(({ name, server: { tools } }) => {
      // A Session keeps its tools while it works, and their server may be changed meanwhile.
      const call: McpServer["call"] = async (...given) => {
        await this.fresh();
        const now = this.running.get(name);
        if (!now) throw new Error("its MCP server has been removed, so nothing was done");
        return now.server.call(...given);
      };
      return toolsIn(policy, name, { tools, call }, place);
    });
  }

  async #run(listed: Listed): Promise<Running> {
    const { services, settings } = this.host;
    const { name, config, isStored } = listed;
    const headers = Object.entries("url" in config ? config.headers : {}).filter(([key]) => SECRET_NAME.test(key));
    services.conceal(
      `mcp headers ${name}`,
      headers.flatMap(([, value]) => secretsOfHeader(value)),
    );
    const row = isStored ? await services.store.db.mcpServer.findUnique({ where: { name } }) : undefined;
    const server = new McpServer(config, folderOf(settings.home, name), {
      tools: row ? (JSON.parse(row.tools) as Tool[]) : undefined,
      onChecked: recorderOf(services, listed),
    });
    const first = Promise.race([server.check(), sleep(FIRST_WAIT_MS, undefined, { ref: false })]);
    return { ...listed, server, first };
  }

  #retire({ server }: Running): void {
    const closing = server.close().finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }

  async close(): Promise<void> {
    await this.#stop?.();
    await this.#turns.onIdle();
    for (const each of this.running.values()) this.#retire(each);
    await Promise.all(this.#closing);
    await renewalsDone();
  }
}
