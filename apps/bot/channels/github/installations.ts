import { once } from "node:events";
import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import type { IncomingPlace } from "../../../../core/places/places.ts";
import { type Place } from "../../../../core/places/places.ts";
import { type Api } from "./api.ts";
import type { Connection } from "./connection.ts";
import { ignoring } from "./errors.ts";
import { id, repository } from "./payloads.ts";
import { type Answer, allPages, type Call } from "./request.ts";
import { placeOf, targetOf } from "./threads.ts";

const ROSTER = "roster";

const installations = z.array(z.object({ id, suspended_at: z.string().nullish() }));
const repositories = z.object({ repositories: repository.array() }).transform((page) => page.repositories);
const roster = z.object({
  isPolled: z.boolean(),
  installed: z.preprocess((json): unknown => JSON.parse(String(json)), z.record(z.string(), z.string())),
});

/** The installation of each repository, by their ids, as last listed; and whether polling has kept up with them. */
export type InstallationList = z.infer<typeof roster>;

export const loadInstallations = async (host: ChannelHost): Promise<InstallationList> =>
  roster.parse((await host.load(ROSTER)) ?? { isPolled: false, installed: "{}" });

export const saveInstallations = (host: ChannelHost, { isPolled, installed }: InstallationList): Promise<void> =>
  host.save(ROSTER, { isPolled, installed: JSON.stringify(installed) });

/** With webhooks one listing is enough. It then keeps the turn, so that no other process lists again. */
export async function joinInstalled(connection: Connection, signal: AbortSignal): Promise<void> {
  const { host } = connection;
  const warn = (err: unknown) => signal.aborted || host.log.warn({ err }, "Could not list the App's repositories");
  try {
    const before = await loadInstallations(host);
    if (before.isPolled) await saveInstallations(host, { ...before, isPolled: false });
    const { installed } = await new Installations(connection, signal).sync(before, warn);
    await saveInstallations(host, { isPolled: false, installed });
  } catch (error) {
    warn(error);
  }
  if (!signal.aborted) await once(signal, "abort");
}

/** Groups of at most `size`, each within one installation. */
export function byInstallation(places: Place[], size = Number.POSITIVE_INFINITY): [Place, ...Place[]][] {
  const groups: [Place, ...Place[]][] = [];
  for (const place of places) {
    const { installation } = targetOf(place);
    const group = groups.findLast(([first]) => targetOf(first).installation === installation);
    if (group && group.length < size) group.push(place);
    else groups.push([place]);
  }
  return groups;
}

/** All the repositories that these Places' installations have now. One that is gone or suspended has none. */
export async function describeAll(api: Api, places: Place[]): Promise<IncomingPlace[]> {
  async function listOf([first]: [Place, ...Place[]]): Promise<IncomingPlace[]> {
    const { installation } = targetOf(first);
    const client = api.at({ name: "", installation });
    const rows = await allPages((parameters) =>
      client.ask({ route: "GET /installation/repositories", parameters, schema: repositories }),
    );
    return rows.map((row) => placeOf(row, installation));
  }
  const lists = await Promise.all(byInstallation(places).map((group) => listOf(group).catch(ignoring("permission"))));
  return lists.flatMap((list) => list ?? []);
}

/** Keeps Heddle's Places in step with the repositories that the App is installed on. */
export class Installations {
  readonly #pages = new Map<string, Answer<unknown>>();
  readonly #joined = new Map<string, string>();

  constructor(
    private readonly connection: Connection,
    private readonly signal: AbortSignal,
  ) {}

  /** An installation that cannot be listed is told to `warn`, and keeps its repositories in the roster. */
  async sync(before: InstallationList, warn: (error: unknown, installation: string) => void) {
    const { app, api, host } = this.connection;
    const all = await this.#list("app", "GET /app/installations", installations, (call) => app.ask(call));
    const places: IncomingPlace[] = [];
    const installed: InstallationList["installed"] = {};
    for (const { id: installation, suspended_at } of all.rows) {
      const client = api.at({ name: "", installation });
      const listing = suspended_at
        ? undefined
        : await this.#list(installation, "GET /installation/repositories", repositories, (call) =>
            client.ask(call),
          ).catch((error: unknown): undefined => {
            warn(error, installation);
          });
      const kept = Object.keys(before.installed).filter((each) => before.installed[each] === installation);
      for (const each of listing?.rows.map((row) => row.id) ?? kept) installed[each] = installation;
      places.push(...(listing?.rows ?? []).map((row) => placeOf(row, installation)));
    }

    this.signal.throwIfAborted();
    for (const [repository, installation] of Object.entries(before.installed)) {
      if (installed[repository]) continue;
      await host.leave({ installation, repository });
      this.#joined.delete(repository);
    }
    for (const place of places) await this.#join(place);
    return { places, installed, listedAt: all.listedAt };
  }

  async #join(place: IncomingPlace): Promise<void> {
    const [repository, account] = [String(place.address.repository), JSON.stringify(place)];
    if (this.#joined.get(repository) === account) return;
    await this.connection.host.join([place]);
    this.#joined.set(repository, account);
  }

  async #list<Row>(owner: string, route: string, schema: z.ZodType<Row[]>, ask: Ask<Row[]>) {
    let listedAt = 0;
    const rows = await allPages(async (parameters) => {
      const key = `${owner} ${Number(parameters.page ?? 1)}`;
      const known = this.#pages.get(key) as Answer<Row[]> | undefined;
      const answer = await ask({ route, schema, parameters, known, signal: this.signal });
      this.#pages.set(key, answer);
      listedAt = answer.answeredAt;
      return answer;
    });
    return { rows, listedAt };
  }
}

type Ask<Data> = (call: Call<Data>) => Promise<Answer<Data>>;
