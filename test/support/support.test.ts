import dns from "node:dns";
import { once } from "node:events";
import { get } from "node:http";
import { Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { borrowDatabase } from "./borrowed-database.ts";
import { listen } from "./listen.ts";
import { createRedis } from "./servers.ts";

test("a test reaches loopback and no other host", async () => {
  const { port } = await listen((_, response) => response.end("reached"));
  // Were the guard broken, the other host would be this same server.
  const lookup = vi.spyOn(dns, "lookup").mockImplementation((_host, options, done) => {
    done(null, options.all ? [{ address: "127.0.0.1", family: 4 }] : "127.0.0.1", 4);
  });
  onTestFinished(() => lookup.mockRestore());
  const at = (host) => `http://${host}:${port}`;

  expect(await (await fetch(at("localhost"))).text()).toBe("reached");
  await expect(fetch(at("other.test"))).rejects.toHaveProperty("cause.message", expect.stringMatching(/only loopback/));
  await expect(once(get(at("other.test")), "response")).rejects.toThrow("only loopback");
});

test("each Redis is empty and apart", async () => {
  const [one, other] = [new Redis(await createRedis()), new Redis(await createRedis())];
  await one.set("key", "value");
  expect([await one.dbsize(), await other.dbsize()]).toEqual([1, 0]);
  await Promise.all([one.quit(), other.quit()]);
});

const lent = [];

test.for([1, 2, 3])("a borrowed database keeps nothing of the test before it (%i)", async (round) => {
  const database = await borrowDatabase();
  expect(lent.includes(database.url)).toBe(round === 2);
  lent.push(database.url);
  const db = database.connect();
  expect(await db.channelState.count()).toBe(0);
  await db.channelState.create({ data: { key: "left", value: 1 } });
  if (round === 2) await db.$executeRaw`DROP TABLE "ChannelState"`;
  await db.$disconnect();
  await expect(db.read`SELECT 1`).rejects.toThrow("after calling end");
});
