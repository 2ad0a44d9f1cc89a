import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { IncomingEvent } from "../../../../../core/events/event.ts";
import type { IncomingPlace } from "../../../../../core/places/places.ts";
import { MINUTE_MS, SECOND_MS } from "../../../../../core/time.ts";
import type { Connection } from "../connection.ts";
import { type InstallationList, Installations, loadInstallations, saveInstallations } from "../installations.ts";
import { actorOf, CHANNEL } from "../threads.ts";
import { beginCursor } from "./cursor.ts";
import type { Memory } from "./feed.ts";
import { pollRepository } from "./poll.ts";

const MIN_ROUND_MS = 5 * SECOND_MS;
/** A quiet repository takes 7 to 27 requests, and GitHub allows 900 a minute, conditional or not. */
const PER_REPOSITORY_MS = 2 * SECOND_MS;
const WARN_EVERY_MS = 15 * MINUTE_MS;
/** How far back a repository is read from, at most, when it joins while Heddle is polling. */
const MAX_HEAD_START_MS = 10 * MINUTE_MS;

export const roundMs = (repositories: number): number => Math.max(MIN_ROUND_MS, repositories * PER_REPOSITORY_MS);

/** One process's turn at polling, which ends when `signal` aborts. */
export class Poller {
  readonly #installations: Installations;
  readonly #memories = new Map<string, Memory>();
  readonly #underWay = new Map<string, Promise<unknown>>();
  readonly #warnedAt = new Map<string, number>();
  #places: IncomingPlace[] = [];
  #listedAt: number | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly signal: AbortSignal,
  ) {
    this.#installations = new Installations(connection, signal);
  }

  async run(): Promise<void> {
    const { signal } = this;
    while (!signal.aborted) await this.round((ms) => sleep(ms, undefined, { signal }).catch(() => {}));
    await this.settled();
  }

  /** Begins a poll of each repository in turn, and waits for none of them. */
  async round(pause: (ms: number) => Promise<void>): Promise<void> {
    await this.#discover().catch((error: unknown) => this.#warn(error, "the App's installations"));
    const { length } = this.#places;
    if (length === 0) await pause(MIN_ROUND_MS);
    for (const place of this.#places) {
      if (this.signal.aborted) return;
      if (!this.#underWay.has(place.id)) this.#begin(place);
      await pause(roundMs(length) / length);
    }
  }

  async settled(): Promise<void> {
    await Promise.all(this.#underWay.values());
  }

  #begin(place: IncomingPlace): void {
    const memory = this.#memories.get(place.id) ?? new Map();
    this.#memories.set(place.id, memory);
    const warn = (error: unknown, part = "anything") => this.#warn(error, `${part} of ${place.name}`);
    const poll = pollRepository(this.connection, { place, memory, signal: this.signal }, warn).catch(warn);
    this.#underWay.set(
      place.id,
      poll.finally(() => this.#underWay.delete(place.id)),
    );
  }

  async #discover(): Promise<void> {
    const { host } = this.connection;
    const before = await loadInstallations(host);
    const warn = (error: unknown, installation: string) => this.#warn(error, `installation ${installation}`);
    const { places, installed, listedAt } = await this.#installations.sync(before, warn);

    // A repository that was not there at the last listing may have been spoken to ever since.
    const from = Math.max(this.#listedAt ?? listedAt, listedAt - MAX_HEAD_START_MS);
    const isNew = (repository: string) => !before.isPolled || !before.installed[repository];
    for (const repository of Object.keys(installed).filter(isNew)) {
      await beginCursor(host, repository, from);
      this.#memories.delete(`${CHANNEL}:${repository}`);
    }
    const after = { isPolled: true, installed };
    if (!isDeepStrictEqual(before, after)) {
      if (before.isPolled) await host.receive(receipts(before, after, listedAt));
      await saveInstallations(host, after);
    }
    this.#places = places;
    this.#listedAt = listedAt;
  }

  #warn(err: unknown, what: string): void {
    if (this.signal.aborted || Date.now() - (this.#warnedAt.get(what) ?? 0) < WARN_EVERY_MS) return;
    this.#warnedAt.set(what, Date.now());
    this.connection.host.log.warn({ err }, `Could not poll ${what} on GitHub, and will keep trying`);
  }
}

function receipts(before: InstallationList, after: InstallationList, at: number): IncomingEvent[] {
  const onlyIn = (one: InstallationList, other: InstallationList, verb: string) =>
    Object.keys(one.installed)
      .filter((repository) => !other.installed[repository])
      .map((repository) => ({
        key: `${CHANNEL}:${repository}:${verb}:${at}`,
        channel: CHANNEL,
        kind: "installation" as const,
        actor: actorOf({ login: "ghost" }, ""),
        text: `The App ${verb} the repository with id ${repository}.`,
        sentAt: new Date(at),
      }));
  return [...onlyIn(after, before, "joined"), ...onlyIn(before, after, "left")];
}
