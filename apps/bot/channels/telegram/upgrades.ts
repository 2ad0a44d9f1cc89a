import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { isGroup, isSupergroup } from "./threads.ts";

const alias = z.object({ chat: z.int() });

/** A basic group gets a new id, once, when it becomes a supergroup. Its Place and Threads keep the first. */
export class Upgrades {
  constructor(private readonly host: ChannelHost) {}

  async record(from: number, to: number): Promise<void> {
    await this.host.save(`upgraded-from:${to}`, { chat: from });
    // Telegram may speak of the new id before it tells of the upgrade, which makes a second Place.
    await this.host.leave({ chat: to });
    await this.host.save(`upgraded-to:${from}`, { chat: to });
  }

  async firstId(chat: number): Promise<number> {
    return isSupergroup(chat) ? this.#follow("upgraded-from", chat) : chat;
  }

  async currentId(chat: number): Promise<number> {
    return isGroup(chat) && !isSupergroup(chat) ? this.#follow("upgraded-to", chat) : chat;
  }

  async #follow(direction: string, chat: number): Promise<number> {
    return alias.safeParse(await this.host.load(`${direction}:${chat}`)).data?.chat ?? chat;
  }
}
