import { expect, test } from "vitest";
import { Drafts } from "../../apps/bot/commands/chat/drafts.ts";
import { ADMIN_TOKEN, clientOf, startApi } from "../support/api.ts";
import { eventually, startServer } from "../support/heddle.ts";
import { takePen, tool } from "../support/model.ts";

test("a stream that another process serves has each draft, which ends before its reply or with none", async () => {
  const { env, model, admin } = await startApi();
  const pens = [takePen(), takePen()];
  model.script = () => pens[model.calls.length - 1].answer;
  const { threadId, eventId } = await admin("POST /messages", { text: "Why?" });
  await eventually(() => model.calls.length).toBe(1);
  const other = await startServer(env);
  const { events } = await clientOf(other.url, ADMIN_TOKEN).follow(threadId);
  const told = () => events.flatMap(({ event, text }) => (event === "activity" ? [] : `${event}: ${text}`));

  pens[0].write("It is bec");
  await eventually(told).toEqual(["draft: It is"]);
  expect(events.find(({ event }) => event === "draft")).toMatchObject({ eventId, id: undefined });
  pens[0].end("ause of the cache.");
  await eventually(told).toEqual(["draft: It is", "draft: ", "reply: It is because of the cache."]);

  await admin("POST /messages", { text: "Thanks.", threadId });
  pens[1].write("Well ");
  await eventually(() => told().slice(3)).toEqual(["draft: Well"]);
  pens[1].end(tool("stay_silent", {}));
  await admin.settled(threadId);
  await eventually(() => told().slice(3)).toEqual(["draft: Well", "draft: "]);
});

test("a terminal shows only as much of a draft as it can erase again, and no control character", () => {
  const drafts = new Drafts();
  const [rows, columns] = [process.stdout.rows || 24, process.stdout.columns || 80];
  const shown = drafts.take({ id: "one", eventId: "", text: `${"row\n\n".repeat(300)}${"x".repeat(500)}\x1b[2J end` });
  expect(shown.length).toBeLessThan(rows);
  expect(Math.max(...shown.map(({ length }) => length))).toBeLessThanOrEqual(columns);
  expect(shown.join("")).toMatch(/end$/);
  expect(shown.join("")).not.toContain("\x1b[2J");
  expect(drafts.take({ id: "one", eventId: "", text: "" })).toEqual([]);
});
