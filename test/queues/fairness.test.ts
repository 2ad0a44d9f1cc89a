import { describe, expect, test } from "vitest";
import { batched } from "../../core/events/batch.ts";
import { delegating, eventually, gate, startHeddle, until } from "../support/heddle.ts";
import { createRedis } from "../support/servers.ts";

/** How many Sessions one process runs at once. */
const SLOTS = 32;

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));

describe.each(["PostgreSQL", "Redis"])("on %s", (name) => {
  test("a flood of Sessions from one repository holds up neither the Router nor another repository", async () => {
    const settings = name === "Redis" ? { REDIS_URL: await createRedis() } : {};
    // Lent queues would remember what other tests' Places have asked for.
    const { github, model, db } = await startHeddle(settings, { backend: undefined });
    const [flooded, quiet] = [github.repo({ name: "acme/flooded" }), github.repo({ name: "acme/quiet" })];
    const begun = [];
    const delegate = delegating(({ text }) => {
      begun.push({ isQuiet: text.includes("acme/quiet"), ...gate() });
      return begun.at(-1).opened.then(() => "Done.");
    });
    model.script = (call) => (call.last.includes("a quick one") ? "Quick." : delegate(call));
    const waiting = () => db.lease.count({ where: { queue: "session", heldUntil: null } });

    await times(SLOTS + 12, async () => (await flooded.issue()).comment("@heddle look into it"));
    await eventually(waiting).toBe(12);
    await (await quiet.issue()).comment("@heddle look into it");
    await eventually(waiting).toBe(13);
    const asked = await quiet.issue();
    await asked.comment("@heddle a quick one");
    await eventually(() => asked.answers).toEqual(["Quick."]);

    const before = begun.length;
    while (!begun.some(({ isQuiet }) => isQuiet)) {
      const count = begun.length;
      begun[count - before].open();
      await until(() => begun.length > count);
    }
    expect(await waiting()).toBeGreaterThan(8);
  });
});

test("calls that arrive during a commit share the next, and one bad call fails alone", async () => {
  const commits = [];
  const store = batched(async (items) => {
    commits.push(items.join(""));
    if (items.includes("x")) throw new Error("bad");
  });
  await Promise.all([["a"], ["b"], ["c", "d"]].map(store));
  const outcomes = await Promise.allSettled([["e"], ["f"], ["x"]].map(store));
  expect(commits).toEqual(["a", "bcd", "e", "fx", "f", "x"]);
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "fulfilled", "rejected"]);
});
