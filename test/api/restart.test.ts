import { join } from "node:path";
import { expect, test } from "vitest";
import { offerConnection, readConnection } from "../../apps/bot/api/terminal.ts";
import { Client } from "../../apps/bot/commands/chat/client.ts";
import { Heddle } from "../../apps/demo/heddle.ts";
import { startHeddle } from "../support/heddle.ts";
import { createFolder } from "../support/product.ts";

const askers = {
  "`heddle chat`": ({ home }) => new Client(async () => readConnection(home)).ownThreads(1),
  "the demo": async ({ folder, url }) =>
    (await new Heddle(folder, Number(new URL(url).port), new AbortController()).api("/threads")).threads,
};

test.for(Object.keys(askers))("%s outlasts a token that is replaced while its request is on the way", async (name) => {
  const folder = createFolder();
  const home = join(folder, "home");
  const { url } = await startHeddle({ HEDDLE_HOME: home });
  const ask = () => askers[name]({ folder, home, url });
  const current = readConnection(home);

  offerConnection(home, { url, token: "of-the-killed-server" });
  await expect(ask()).rejects.toThrow("This token is unknown or revoked.");

  const asking = ask();
  offerConnection(home, current);
  expect(await asking).toEqual([]);
});
