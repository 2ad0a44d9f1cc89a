import type { Connection } from "./connection.ts";
import { ifHidden } from "./errors.ts";
import { isUsedSince, pagesAfter, threadsIn } from "./history.ts";
import type { Lanes } from "./lanes.ts";
import { takeMessages } from "./normalise.ts";
import { isForum } from "./servers.ts";
import { userIdOf, type Where, whereIs } from "./threads.ts";

/** Takes what was written while no session heard it, as if it came now. A chat that fails is left, or tried again, alone. */
export async function catchUp(connection: Connection, lanes: Lanes, since: Date): Promise<void> {
  const { servers, places, people, stored } = connection;
  const read = ({ guild, channel }: Where) =>
    lanes.insist(async () => {
      for await (const page of pagesAfter(connection, channel, since)) await takeMessages(connection, guild, page);
    });

  async function readServer(guild: string): Promise<void> {
    await places.save(guild);
    const { rooms = [] } = (await servers.get(guild)) ?? {};
    for (const room of rooms) if (!isForum(room) && isUsedSince(room, since)) await read({ guild, channel: room.id });
    for await (const thread of threadsIn(connection, guild, rooms, since)) await read({ guild, channel: thread.id });
  }

  async function readDms(): Promise<void> {
    for (const place of await stored.latestDms()) await read(whereIs(place));
    for (const actor of await stored.askersWithoutDm()) {
      const thread = await people.direct(userIdOf(actor)).catch(ifHidden);
      if (thread) await read(whereIs(thread));
    }
  }

  servers.forget();
  // The bot may have been removed from one meanwhile.
  const joined = (await stored.places()).flatMap((place) => whereIs(place).guild ?? []);
  const guilds = [...new Set([...(await servers.ids()), ...joined])];
  await Promise.all([...guilds.map((guild) => lanes.insist(() => readServer(guild))), lanes.insist(readDms)]);
}
