import { expect, test } from "vitest";
import { acting, underPolicy } from "../support/authority.ts";
import { delegating, eventually, gate, until } from "../support/heddle.ts";
import { http, tool } from "../support/model.ts";

const SMALL = {
  HEDDLE_STRONG_CONTEXT_TOKENS: "16000",
  HEDDLE_STRONG_MAX_OUTPUT_TOKENS: "1000",
  HEDDLE_FAST_CONTEXT_TOKENS: "8000",
  HEDDLE_FAST_MAX_OUTPUT_TOKENS: "1000",
};
const FILES = Object.fromEntries(
  Array.from({ length: 16 }, (_, n) => [`f${n}.txt`, `contents of file ${n}, at some length\n`.repeat(110)]),
);
const TOO_LONG = http(400, { error: { code: "context_length_exceeded", message: "Too long." } });

const isSummary = (call) => call.tools.length === 0;
const size = ({ body }) => JSON.stringify([body.messages, body.tools]).length;

/** A Session pins a fact, is sent a follow-up, reads 16 files two at a time, and reports. */
async function readEverything(settings, answer) {
  const heddle = await underPolicy({}, { files: FILES }, settings);
  const { issue, model, receipt } = heddle;
  const followedUp = gate();
  let next = 0;
  const session = delegating(() => {
    if (next++ === 0) return followedUp.opened.then(() => tool("pin", { text: "The flag is named FAST_PATH" }));
    return next > 9
      ? "Report."
      : [0, 1].map((offset) => tool("read_file", { path: `f${(next - 2) * 2 + offset}.txt` }));
  });
  model.script = (call) => answer(call) ?? session(call);
  await issue.comment("@heddle the target branch is release-2");
  await until(() => next);
  await issue.comment("leave the tests alone");
  await receipt("leave the tests");
  followedUp.open();
  await eventually(() => issue.answers.at(-1)).toBe("Report.");

  const last = model.calls.at(-1);
  for (const kept of [
    "target branch is release-2",
    "leave the tests alone",
    "FAST_PATH",
    "contents of file 14",
    "contents of file 15",
  ]) {
    expect(last.text).toContain(kept);
  }
  expect(last.text).not.toContain("contents of file 0,");
  const stored = JSON.stringify((await heddle.db.step.findMany()).map(({ data }) => data));
  expect(stored).toContain("contents of file 0,");
  return { last, calls: model.calls };
}

test("past the window, older turns are summarised in pieces, and the task, what is pinned and the latest turn stay whole", async () => {
  let summaries = 0;
  const { last, calls } = await readEverything(SMALL, (call) =>
    isSummary(call) ? `Summary ${++summaries}.` : undefined,
  );
  const pieces = calls.filter(isSummary);
  expect(last.text).toContain(`Summary ${summaries}.`);
  expect(pieces[1].last).toContain("Summary 1.");
  for (const n of [0, 1, 2, 3, 4, 5])
    expect(pieces.filter(({ text }) => text.includes(`contents of file ${n},`))).toHaveLength(1);
  expect(Math.max(...pieces.map(size))).toBeLessThan(7000 * 4);
  expect(Math.max(...calls.map(size))).toBeLessThan(15_000 * 4);
});

test("a summary that fails loses nothing", async () => {
  const { calls } = await readEverything(SMALL, (call) =>
    isSummary(call) ? http(400, { error: { message: "No." } }) : undefined,
  );
  expect(calls.some(isSummary)).toBe(true);
  expect(Math.max(...calls.map(size))).toBeLessThan(15_000 * 4);
});

test("a provider's 'context too long' compacts and goes on", async () => {
  const { calls } = await readEverything({}, (call) =>
    size(call) > 60_000 ? TOO_LONG : isSummary(call) ? "Summary." : undefined,
  );
  expect(calls.filter((call) => size(call) > 60_000)).toHaveLength(1);
});

test("a long result and a long Event are shortened, and `open` reads on from where they were cut", async () => {
  const { issue, model, db } = await underPolicy({}, {}, SMALL);
  const long = (word) => Array.from({ length: 2000 }, (_, n) => `${word} ${n}.`).join("\n");
  await issue.comment(long("Remark"), { by: "grace" });
  model.script = delegating(({ called, last, text }) => {
    if (text.includes("Another Session of yours")) return long("Line");
    if (called.length === 0) return tool("open", { id: last.match(/evt_\w+/)[0], from: 1990 });
    if (called.length === 1) return tool("start_child", { role: "assistant", brief: "Write." });
    return called.length === 2 ? tool("open", JSON.parse(last.match(/open\((.*?)\)/)[1])) : "Report.";
  });
  await issue.comment("@heddle read it");
  await eventually(() => issue.answers.at(-1)).toBe("Report.");
  const [event, spilled, rest] = model.calls
    .at(-1)
    .messages.filter(({ role }) => role === "tool")
    .map(({ content }) => content);
  expect(event).toContain("Remark 1999.");
  expect(spilled).toMatch(/^Line 0\..*left out here.*Line 1999\.$/s);
  expect(rest.split("\n")[0].startsWith(spilled.split("\n[")[0].split("\n").at(-1))).toBe(true);
  expect(await db.artifact.findFirst()).toMatchObject({ text: long("Line"), visibility: "public" });
});

test("`recall` and `open` follow ids within the Audience, and show a message as last edited", async () => {
  const { github, repo, issue, model, db, idle } = await underPolicy();
  const secret = await github.repo({ visibility: "private" }).issue({ body: "The quokka password is 1234" });
  const earlier = await repo.issue();
  await (await earlier.comment("The quokka runs on port 80")).edit("The quokka runs on port 8080");
  await (await earlier.comment("The quokka is embarrassing")).remove();
  await idle();
  const find = (text) => db.event.findFirst({ where: { text: { endsWith: text } } });
  const [hidden, edited] = await Promise.all([secret.body, "port 80"].map(find));
  const deleted = await db.event.findFirst({ where: { kind: "message", text: "" } });
  const opening = [hidden.id, hidden.threadId, deleted.id, edited.id, edited.threadId].map((id) =>
    tool("open", { id }),
  );
  model.script = acting(tool("recall", { query: "quokka" }), ...opening);
  await issue.comment("@heddle which port?");
  await idle();
  const { messages, text } = model.calls.at(-1);
  const [refused, found] = [expect.stringContaining("Error: There is no"), expect.stringContaining("port 8080")];
  expect(messages.filter(({ role }) => role === "tool").map(({ content }) => content)).toEqual([
    found,
    refused,
    refused,
    refused,
    found,
    found,
  ]);
  expect(text).not.toMatch(/1234\b|embarrassing/);
});
