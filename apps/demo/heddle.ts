import { spawn } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { pino } from "pino";
import type { Environment } from "../../core/config/settings.ts";
import { connect } from "../../core/database/client.ts";
import { createSignInLink } from "../../core/people/passes.ts";
import { Refusal } from "../../policies/refusal.ts";
import { readConnection } from "../bot/api/terminal.ts";
import { asChild, type Child, tieToThisProcess } from "../bot/supervisor/child.ts";
import { databaseUrlOf } from "../bot/supervisor/postgres/address.ts";

const MAIN = fileURLToPath(new URL("../bot/main.js", import.meta.url));
/** Nothing else of the visitor's environment reaches it, and its folder has no `.env`. */
const INHERITED = ["PATH", "TZ", "NODE_OPTIONS", "NODE_EXTRA_CA_CERTS"];
const GRACE_MS = 40_000;
const POLL_MS = 400;
const KEPT_OUTPUT_LENGTH = 4000;

/** The real `heddle start`, in a folder of its own. */
export class Heddle {
  readonly url: string;
  #child?: Child;
  readonly #home: string;

  constructor(
    private readonly folder: string,
    private readonly port: number,
    private readonly stopping: AbortController,
  ) {
    this.url = `http://127.0.0.1:${port}`;
    this.#home = join(folder, "home");
  }

  async start(settings: Environment): Promise<void> {
    this.stopping.signal.throwIfAborted();
    const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
    const env = { ...inherited, ...settings, HOME: this.folder, HEDDLE_HOME: this.#home, PORT: String(this.port) };
    // Detached, so that the demo alone hears Ctrl-C, and stops things in order.
    const running = spawn(process.execPath, [MAIN, "start"], { cwd: this.folder, env, detached: true });
    tieToThisProcess(running);
    let output = "";
    for (const stream of [running.stdout, running.stderr])
      stream.on("data", (text) => (output = `${output}${text}`.slice(-KEPT_OUTPUT_LENGTH)));
    const child = asChild(running, "SIGTERM", GRACE_MS);
    this.#child = child;
    void child.ended.then((ending) => {
      if (this.#child !== child) return;
      this.stopping.abort(new Refusal("invalid", `Heddle stopped (${ending}). It said:\n${output.trim()}`));
    });
    await this.until(() => readConnection(this.#home));
  }

  async stop(): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    await child?.stop();
  }

  /** As `heddle login` makes it. */
  async signInLink(account: string): Promise<string> {
    const db = connect(databaseUrlOf({ home: this.#home }), pino({ enabled: false }));
    return createSignInLink(db, this.url, account, "/activity").finally(() => db.$disconnect());
  }

  async post(path: string, headers: Record<string, string>, body: string): Promise<void> {
    await this.#request(path, () => ({ method: "POST", headers, body }));
  }

  async api<Answer>(path: string, init?: RequestInit): Promise<Answer> {
    const signed = (token?: string) => ({ ...init, headers: { authorization: `Bearer ${token}` } });
    return JSON.parse(await this.#request(`/api/v1${path}`, signed)) as Answer;
  }

  async until<Found>(find: () => Found | Promise<Found>): Promise<NonNullable<Found>> {
    for (;;) {
      const found = await find();
      if (found) return found;
      await sleep(POLL_MS, undefined, { signal: this.stopping.signal });
    }
  }

  /** It outlasts a server that is killed, whose successor has a new token and takes a repeated delivery only once. */
  async #request(path: string, init: (token?: string) => RequestInit): Promise<string> {
    const readToken = () => readConnection(this.#home)?.token;
    const attempt = async () => {
      const token = readToken();
      const response = await fetch(this.url + path, init(token));
      const answer = { status: response.status, text: await response.text() };
      return answer.status === 401 && readToken() !== token ? undefined : answer;
    };
    const { status, text } = await this.until(() => attempt().catch(() => undefined));
    if (status >= 400) throw new Error(`Heddle answered ${path} with ${status}: ${text}`);
    return text;
  }
}
