import { expect, test } from "vitest";
import { toMessages } from "../../workers/agent/context.ts";
import { cutToFit } from "../../workers/agent/cut-to-fit.ts";
import { nextMove } from "../../workers/agent/moves.ts";

const call = (id) => ({ id, name: "read_file", args: "{}" });
const answer = (calls, fields?) => ({
  kind: "answer",
  answer: { text: "", calls, cutOff: false },
  tokens: 100,
  durationMs: 1000,
  ...fields,
});
const result = (callId, text = "ok") => ({ kind: "result", callId, text, durationMs: 0 });
const LIMITS = { steps: 10, tokens: 1000, minutes: 1 };

test("after a crash between two results, only the second call runs", () => {
  expect(nextMove([answer([call("a"), call("b")]), result("a")], LIMITS)).toEqual({ do: "call", call: call("b") });
});

test.each([
  [{ tokens: 1000 }, "it takes more reading and writing than I am allowed for one request"],
  [{ durationMs: 60_000 }, "I reached my limit of 1 minute of work"],
])("spending %o ends the run", (spent, reason) => {
  expect(nextMove([answer([call("a")], spent), result("a")], LIMITS)).toEqual({ do: "fail", reason });
});

test("a call that a stop left with no result is given one", () => {
  const steps = [answer([call("a"), call("b")]), result("a"), { kind: "end" }, { kind: "input", text: "Go on" }];
  expect(toMessages(steps).slice(1)).toEqual([
    { role: "tool", callId: "a", text: "ok" },
    { role: "tool", callId: "b", text: "Not run." },
    { role: "user", text: "Go on" },
  ]);
});

test("past the window the oldest results give way, and the task and the latest result stay", () => {
  const rounds = ["a", "b", "c"].flatMap((id) => [answer([call(id)]), result(id, `${id} `.repeat(3000))]);
  const texts = cutToFit(toMessages([{ kind: "input", text: "The task" }, ...rounds]), 4000, false).map(({ text }) =>
    text.slice(0, 12),
  );
  expect(texts.filter(Boolean)).toEqual(["The task", "[This result", "[This result", "c c c c c c "]);
});
