import dns from "node:dns";
import { once } from "node:events";
import { createServer, get } from "node:http";
import { Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { borrowDatabase } from "./borrowed-database.ts";
import { createRedis } from "./servers.ts";

test("a test reaches loopback and no other host", async () => {
  const server = createServer((_, response) => response.end("reached")).listen(0, "127.0.0.1");
  await once(server, "listening");
  // Were the guard broken, the other host would be this same server.
  const lookup = vi.spyOn(dns, "lookup").mockImplementation((_host, options, done) => {
    done(null, options.all ? [{ address: "127.0.0.1", family: 4 }] : "127.0.0.1", 4);
  });
  onTestFinished(() => {
    lookup.mockRestore();
    server.close();
  });
  const at = (host) => `http://${host}:${server.address().port}`;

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
