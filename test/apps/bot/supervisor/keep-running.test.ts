import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { keepRunning } from "../../../../apps/bot/supervisor/keep-running.ts";

vi.mock("node:timers/promises", () => ({ setTimeout: vi.fn(async () => {}) }));

test("waits ever longer in a loop of crashes, and briefly again after a steady run", async () => {
  vi.useFakeTimers();
  vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => vi.useRealTimers());
  const livesMs = [0, 0, 0, 0, 0, 0, 0, 0, 3_600_000, 0];
  const stopping = new AbortController();
  const start = async () => {
    if (livesMs.length === 0) stopping.abort();
    vi.advanceTimersByTime(livesMs.shift() ?? 0);
    throw new Error("crashed");
  };
  await keepRunning({ name: "It", start, signal: stopping.signal });
  expect(sleep.mock.calls.map(([ms]) => ms)).toEqual([250, 500, 1000, 2000, 4000, 8000, 15_000, 15_000, 250, 500]);
});
