import { expect, test } from "vitest";
import { startModel } from "../../support/model.ts";
import { setUp, user } from "./harness.ts";

/** A server that answers nothing until it is released. */
async function held(settings) {
  const { model, ask } = await setUp(settings);
  let release;
  const released = new Promise((resolve) => (release = () => resolve("Yes.")));
  model.script = () => released;
  const send = (text, request = {}) => ask({ tier: "strong", messages: [user(text)], ...request });
  return { send, release, seen: () => model.calls.map(({ last }) => last) };
}

const ROUTER = { tier: "fast", urgent: true };

test("tiers on one server share its lowest limit, and urgent requests go first", async () => {
  const { send, release, seen } = await held({ HEDDLE_STRONG_CONCURRENCY: "1", HEDDLE_FAST_CONCURRENCY: "9" });
  const all = [send("a"), send("b"), send("urgent 1", ROUTER), send("urgent 2", ROUTER)];
  release();
  await Promise.all(all);
  expect(seen()).toEqual(["a", "urgent 1", "urgent 2", "b"]);
});

test("the last slot is kept for an urgent request", async () => {
  const { send, release, seen } = await held({ HEDDLE_STRONG_CONCURRENCY: "2" });
  const all = [send("a"), send("b"), send("urgent", ROUTER)];
  await expect.poll(() => seen().sort()).toEqual(["a", "urgent"]);
  release();
  await Promise.all(all);
});

test("a stopped request leaves the queue, or frees its slot", async () => {
  const { send, release, seen } = await held({ HEDDLE_STRONG_CONCURRENCY: "1" });
  const [first, second] = [new AbortController(), new AbortController()];
  const [running, queued, last] = [
    send("a", { signal: first.signal }),
    send("b", { signal: second.signal }),
    send("c"),
  ];
  await expect.poll(seen).toEqual(["a"]);
  second.abort("second");
  await expect(queued).rejects.toBe("second");
  first.abort("first");
  await expect(running).rejects.toBe("first");
  await expect.poll(seen).toEqual(["a", "c"]);
  release();
  await last;
});

test("dozens run at once by default, whatever another server's limit", async () => {
  const other = await startModel();
  const { send, release, seen } = await held({
    HEDDLE_FAST_BASE_URL: other.env.OPENAI_BASE_URL,
    HEDDLE_FAST_CONCURRENCY: "1",
  });
  const all = Array.from({ length: 50 }, () => send("a"));
  await expect.poll(seen).toHaveLength(50);
  release();
  await Promise.all(all);
});
