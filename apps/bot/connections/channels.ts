import type { Channel, ChannelHost } from "../../../core/channels/channel.ts";
import type { Store } from "../../../core/database/store.ts";
import { type ChannelDefinition, openChannel } from "../channels/definition.ts";
import { CHANNELS } from "../channels/index.ts";
import type { Connections } from "./connections.ts";

/** Keeps the built-in Channels in `channels`, each started on its latest settings. */
export async function followChannels(
  connections: Connections,
  channels: Map<string, Channel>,
  hostOf: (name: string) => ChannelHost,
  store: Store,
): Promise<void> {
  async function drop(name: string): Promise<void> {
    const old = channels.get(name);
    channels.delete(name);
    await old?.stop();
  }

  async function restart(definition: ChannelDefinition): Promise<void> {
    const { name } = definition;
    await drop(name);
    const channel = await openChannel(definition, connections.env, hostOf(name), store);
    if (channel) channels.set(name, channel);
    await channel?.start().catch(async (error: unknown) => {
      await drop(name);
      throw error;
    });
  }

  await Promise.all(CHANNELS.map((each) => connections.follow(each.name, () => restart(each))));
}
