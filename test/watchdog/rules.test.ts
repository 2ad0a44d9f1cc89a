import { describe, expect, test } from "vitest";
import { checkSharing } from "../../apps/bot/supervisor/check-sharing.ts";
import { asChatText } from "../../core/health/alert-news.ts";
import { isReplaced, missingParts, rankOf } from "../../features/watchdog/rounds/processes.ts";
import { findLoop, remedyFor } from "../../features/watchdog/rules.ts";
import { readWatchSettings } from "../../features/watchdog/settings.ts";
import { Stopwatch } from "../../features/watchdog/stopwatch.ts";

const call = (args, result = {}) => [
  { kind: "answer", answer: { text: "", calls: [{ id: "c", name: "read", args }] } },
  { kind: "result", callId: "c", text: "same", ...result },
];
const calls = (letters, result?) => [...letters].flatMap((letter) => call(letter, result));
const commands = (outputs) =>
  [...outputs].flatMap((text) => [...call("test", { awaits: { id: "job" } }), { kind: "outcome", callId: "c", text }]);
const together = (letters, result = {}) => [
  { kind: "answer", answer: { text: "", calls: [...letters].map((id) => ({ id, name: "read", args: id })) } },
  ...[...letters].map((callId) => ({ kind: "result", callId, text: "same", ...result })),
];

describe("loops", () => {
  test.each([
    ["one call over and over", calls("aaaaaa")],
    ["two calls in turn", calls("abababa")],
    ["a long cycle", calls("abcdefgabcde")],
    ["one set of calls over and over", [1, 2, 3, 4, 5, 6].flatMap(() => together("abc"))],
    ["a command whose output stays the same", commands("xxxxxx")],
    [
      "failures with a success now and then",
      "abcdefghij".split("").flatMap((each, at) => call(each, at % 5 ? { fault: "tool" } : {})),
    ],
  ])("finds %s", (_, steps) => expect(findLoop(steps)?.kind).toBe("loop"));

  test.each([
    ["a few repeats", calls("aaaaa")],
    ["a test run after each new edit", calls("atbtctdtetft")],
    ["a command whose output changes", commands("uvwxyz")],
    ["reading several files again at once", [...calls("abcdef"), ...together("abcdef")]],
    ["one answer whose many guesses all miss", together("abcdefghij", { fault: "tool" })],
    ["a loop that it has left", calls("aaaaaab")],
    [
      "looking again after each wait",
      [1, 2, 3, 4, 5, 6].flatMap(() => [...call("a"), ...call("w", { next: { do: "wait" } })]),
    ],
    ["reading again after a summary", [...calls("abcde"), { kind: "summary" }, ...calls("abcde")]],
    ["doing it again when asked to", [...calls("abcde"), { kind: "input", keep: true }, ...calls("abcde")]],
  ])("lets pass %s", (_, steps) => expect(findLoop(steps)).toBeUndefined());

  test("polling a quiet command is no loop while that runs, nor once its result has come", () => {
    const polls = Array.from({ length: 9 }, () => call('{"id":"job_1"}')).flat();
    expect(findLoop(polls, ["job_1"])).toBeUndefined();
    expect(findLoop([...polls, { kind: "outcome", callId: "c", text: "It has ended." }])).toBeUndefined();
    expect(findLoop(polls, ["job_2"])?.kind).toBe("loop");
  });
});

test.each([
  ["loop", false, 0, "nudge"],
  ["drift", true, 0, "stop"],
  ["stall", true, 1, "restart"],
  ["stall", false, 2, "stop"],
])("a %s, warned: %s, after %i restarts, calls for a %s", (kind, warned, restarts, remedy) => {
  expect(remedyFor({ kind }, { warned, restarts })).toBe(remedy);
});

test("a condition is timed anew after a round without it, or a long gap", () => {
  const stopwatch = new Stopwatch(50);
  const at = (now, holds = true) => {
    stopwatch.nextRound(now);
    return holds && stopwatch.hasLasted("down", 20);
  };
  const seen = [at(100), at(110), at(120), at(130, false), at(140), at(160), at(300)];
  expect(seen).toEqual([false, false, true, false, false, true, false]);
});

describe("processes", () => {
  const process = (name, parts, { isAlive = true, started = 0, seen = 10 } = {}) => {
    return { name, parts, isAlive, startedAt: new Date(started * 60_000), seenAt: new Date(seen * 60_000) };
  };
  const gone = process("server on a", ["web", "workers"], { isAlive: false });

  test("a silent one is forgotten once newer ones do all its work, or older ones have for an hour", () => {
    const newer = process("server on b", ["web"], { started: 11, seen: 12 });
    expect(isReplaced(gone, [gone, newer])).toBe(false);
    expect(isReplaced(gone, [gone, newer, { ...newer, parts: ["workers"] }])).toBe(true);
    expect(isReplaced(gone, [gone, process("server on b", gone.parts, { seen: 20 })])).toBe(false);
    expect(isReplaced(gone, [gone, process("server on b", gone.parts, { seen: 71 })])).toBe(true);
  });

  test("a part is missing only where no process, silent or not, has it", () => {
    expect(missingParts([gone])).toEqual([]);
    expect(missingParts([process("server on a", ["web"])])).toMatchObject([{ title: "No process runs the workers" }]);
  });

  test("a watchdog on a machine of its own pages first", () => {
    const all = [gone, process("watchdog on a", ["watchdog"]), process("watchdog on b", ["watchdog"])];
    expect([rankOf("watchdog on a", all), rankOf("watchdog on b", all)]).toEqual([1, 0]);
  });
});

test.each([
  ["HEDDLE_PATIENCE_SECONDS", "30s"],
  ["HEDDLE_BULLETIN_AT", "24:00"],
  ["HEDDLE_ALERT_WEBHOOK_URL", "hooks.example.com"],
  ["HEDDLE_ALERT_WEBHOOK_URL", "https://ada:secret@hooks.example.com"],
])("%s cannot be %s", (name, value) => {
  expect(() => readWatchSettings({ [name]: value })).toThrow(new RegExp(`^${name} must`));
});

test("a part that runs apart needs the shared database, and a server the shared secret", () => {
  const check = (parts, settings?) => () => checkSharing({ home: "/nowhere", ...settings }, parts);
  expect(check(["web"])).toThrow(/^--only web needs DATABASE_URL.*\n--only web needs HEDDLE_SECRET_KEY/);
  expect(check(["watchdog"])).toThrow(/^--only watchdog needs DATABASE_URL.*$/);
  expect(check(["watchdog"], { databaseUrl: "given" })).not.toThrow();
  expect(check(["workers", "watchdog"], { databaseUrl: "given", secretKey: "given" })).not.toThrow();
  expect(check(["web", "workers"])).not.toThrow();
});

test("evidence cannot call a whole channel", () => {
  expect(asChatText({ title: "Down", body: "<!channel> & co" })).toBe("Heddle: Down\n\n&lt;!channel&gt; &amp; co");
});
