import { readSecret } from "../../../core/config/secret.ts";
import { type Environment, SettingError, type Settings } from "../../../core/config/settings.ts";
import type { Db } from "../../../core/database/client.ts";
import type { StoredSettings } from "../../../core/database/generated/client.ts";
import type { Log } from "../../../core/logs/log.ts";
import type { Tier } from "../../../core/models/model.ts";
import { createRedact, type Redact } from "../../../core/secrets/redact.ts";
import { unseal } from "../../../core/secrets/seal.ts";
import { createRedactSoFar } from "../../../core/secrets/so-far.ts";
import { addedBy, fieldsOf, NAMES } from "./catalogue.ts";
import type { Values } from "./stored.ts";

const POLL_EVERY_MS = 1000;
const RETRY_EVERY_MS = 60_000;
const MAX_RENEWED = 12;

const UNREADABLE =
  "These settings were saved under another secret key. Restore secret.key or HEDDLE_SECRET_KEY, or enter them again.";

type State = {
  /** 0 until something is stored. */
  version: number;
  /** Those in force: what the environment overrides is left out. */
  values: Values;
  isUnreadable?: boolean;
  /** The latest test of these settings in this process, with the models that the policy named for it. */
  trial?: { at: Date; named: Partial<Record<Tier, string>>; fault?: string };
  fault?: { message: string; at: number };
};

/** The environment over the settings stored from the console. A change reaches every process within a second or so. */
export class Connections {
  /** The two together, changed in place. */
  readonly env: Environment;
  readonly #states = new Map<string, State>();
  readonly #followers = new Map<string, () => Promise<void> | void>();
  readonly #concealed = new Set<string>();
  readonly #renewed = new Map<string, string[]>();
  #hide: Redact;
  #hideSoFar: Redact;
  #source?: { db: Db; log: Log };
  #turn: Promise<unknown> = Promise.resolve();
  #poll?: NodeJS.Timeout;

  constructor(
    readonly given: Environment,
    private readonly settings: Settings,
  ) {
    this.env = { ...given };
    this.#hide = createRedact(given);
    this.#hideSoFar = createRedactSoFar(given);
  }

  readonly redact: Redact = (text) => this.#hide(text);
  readonly redactSoFar: Redact = (text) => this.#hideSoFar(text);

  /** Has these secrets redacted from now on, even once they are replaced. */
  conceal(values: Values): void {
    for (const [setting, value] of Object.entries(values)) this.#concealed.add(`${setting}=${value}`);
    const renewed = [...this.#renewed.values()].flat().map((value) => `_SECRET=${value}`);
    const all = [...this.#concealed, ...renewed].map(
      (pair, index) => `${index}_${pair}`.split(/=(.*)/s, 2) as [string, string],
    );
    const env = { ...this.given, ...Object.fromEntries(all) };
    [this.#hide, this.#hideSoFar] = [createRedact(env), createRedactSoFar(env)];
  }

  /** The same for secrets that are renewed without end, of which each owner's latest few are kept. */
  readonly concealLatest = (owner: string, secrets: string[]): void => {
    const known = this.#renewed.get(owner) ?? [];
    if (secrets.every((each) => known.includes(each))) return;
    this.#renewed.set(owner, [...new Set([...secrets, ...known])].slice(0, secrets.length + MAX_RENEWED));
    this.conceal({});
  };

  stateOf(name: string): State {
    return this.#states.get(name) ?? { version: 0, values: {} };
  }

  noteTrial(name: string, trial: State["trial"]): void {
    this.#states.set(name, Object.assign(this.stateOf(name), { trial }));
  }

  faultOf(name: string): string | undefined {
    const { isUnreadable, fault } = this.stateOf(name);
    return isUnreadable ? UNREADABLE : fault && this.redact(fault.message);
  }

  async watch(db: Db, log: Log): Promise<void> {
    this.#source = { db, log };
    await this.refresh();
    const failed = (err: unknown) => log.debug({ err }, "Could not look for new settings; the last ones stay");
    this.#poll = setInterval(() => void this.refresh().catch(failed), POLL_EVERY_MS).unref();
  }

  async stop(): Promise<void> {
    clearInterval(this.#poll);
    this.#source = undefined;
    await this.#turn;
  }

  /**
   * Runs `apply` now, and after each change. A stored setting that is refused must not stop the start, or nobody could
   * reach the console to mend it: it becomes the connection's fault, and is tried again each minute.
   */
  async follow(name: string, apply: () => Promise<void> | void): Promise<void> {
    this.#followers.set(name, apply);
    await (Object.keys(this.stateOf(name).values).length > 0 ? this.#inTurn(() => this.#apply(name)) : apply());
  }

  /** Resolves once this process runs on what is stored now. */
  refresh(): Promise<void> {
    return this.#inTurn(async () => {
      const rows = (await this.#source?.db.storedSettings.findMany()) ?? [];
      for (const name of NAMES) {
        const row = rows.find((each) => each.name === name);
        const { version, fault } = this.stateOf(name);
        if (row && row.version !== version) this.#take(name, row);
        else if (!row || !fault || Date.now() - fault.at < RETRY_EVERY_MS) continue;
        await this.#apply(name);
      }
    });
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  #take(name: string, row: StoredSettings): void {
    const state: State = { version: row.version, values: {} };
    try {
      state.values = addedBy(this.given, name, unseal(readSecret(this.settings), row));
    } catch {
      state.isUnreadable = true;
      this.#source?.log.warn({ connection: name }, UNREADABLE);
    }
    this.conceal(state.values);
    this.#states.set(name, state);
    for (const { setting } of fieldsOf(name)) this.env[setting] = state.values[setting] ?? this.given[setting];
  }

  async #apply(name: string): Promise<void> {
    const state = this.stateOf(name);
    try {
      await this.#followers.get(name)?.();
      state.fault = undefined;
    } catch (err) {
      const message = err instanceof SettingError ? err.message : "It failed to start. See the server's log.";
      state.fault = { message, at: Date.now() };
      this.#source?.log.error({ err, connection: name }, "A connection is off. Mend it in the console's Settings");
    }
  }
}
