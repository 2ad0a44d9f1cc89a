import { expect, onTestFinished, test } from "vitest";
import { createCall } from "../../apps/bot/channels/discord/api.ts";
import { startDiscord } from "../support/discord/index.ts";
import { Network } from "./network.ts";

test("a relay hands on an empty reply as it is, and a garbled one is not taken for a late one", async () => {
  const [discord, network] = [await startDiscord(), new Network()];
  onTestFinished(() => network.close());
  const apiUrl = await network.relay({}, "discord", discord.env.DISCORD_API_URL);
  const call = createCall({ token: discord.token, apiUrl });
  const { id } = discord.channel();
  const showTyping = () => call((api) => api.channels.showTyping(id));
  await expect(showTyping()).resolves.toBeUndefined();

  network.taps.add(() => ({ status: 200, body: "<html>" }));
  await expect(showTyping()).rejects.toThrow("not the JSON");
});
