import { expect, test } from "vitest";
import { message, sendAll, setUp } from "./setup.ts";

const outline = (events) => events.map(({ key, kind, text, actor }) => ({ key, kind, text, actor }));

test("a history has the Events that the webhooks gave, and asks nothing", async () => {
  const { github, host, channel, repo, lastThread } = await setUp();
  const pull = await repo.pull({ body: "@heddle look" });
  const thread = lastThread();
  await pull.comment("@heddle well?");
  await sendAll(channel.plan(message("Looking."), thread));
  await github.delivered();
  await pull.review("Fine.", { state: "APPROVED" });
  await pull.review("Unsent.", { state: "PENDING" });

  const history = await channel.history(thread);
  expect(outline(history)).toEqual(outline(host.events.slice(1).filter(({ kind }) => kind !== "revision")));
  expect(history.filter(({ ask }) => ask !== undefined)).toEqual([]);
});

test("a long history is its opening and its latest comments, without the pages between", async () => {
  const { github, channel, issue, thread } = await setUp();
  for (let count = 1; count <= 1210; count++) issue.add("comments", { body: `${count}` });
  const texts = (await channel.history(thread)).map(({ text }) => text);
  expect(texts).toEqual([issue.body, ...Array.from({ length: 300 }, (_, index) => `${911 + index}`)]);
  expect(github.count(/comments$/)).toBe(5);
});

test("a review thread's history is its root and replies, and tells who began it", async () => {
  const { channel, repo, lastThread } = await setUp();
  const pull = await repo.pull();
  const root = await pull.reviewComment("Root", { by: "grace" });
  await pull.reviewComment("Elsewhere");
  await pull.reviewComment("Reply", { replyTo: root });
  const thread = lastThread();
  expect(await channel.history(thread)).toMatchObject([
    { text: "Root", thread: { key: thread.key, requester: "github:grace" } },
    { text: "Reply", thread: { key: thread.key } },
  ]);
});
