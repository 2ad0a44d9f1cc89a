import { expect, test } from "vitest";
import { parseMarkdown } from "../../../core/markdown/parse.ts";
import { effectOf, sendAll, setUp, signal } from "./setup.ts";

test("a new issue is found after a lost answer, opens a Thread, and continues in comments", async () => {
  const { github, channel, repo, thread, last } = await setUp();
  const text = ["a", "b"].map((letter) => letter.repeat(40_000)).join("\n\n");
  const [write, ...rest] = channel.plan(effectOf({ kind: "issue", title: "Flaky", text, labels: ["bug"] }), thread);
  expect(await write.find()).toBeUndefined();
  github.fail(/^POST .*issues$/, { drop: true, after: true });
  await expect(write.send(signal)).rejects.toMatchObject({ kind: "no_answer" });
  await github.delivered();
  const [, made] = repo.items;
  expect(last()).toMatchObject({
    key: `github:${repo.id}:2:opened`,
    kind: "opened",
    text: "a".repeat(40_000),
    actor: { kind: "self" },
    details: { labels: ["bug"] },
    thread: { number: 2, title: "Flaky" },
  });
  expect(await write.find()).toEqual({ id: "issues/2", url: made.url });
  expect(await sendAll(rest)).toEqual([await rest[0].find()]);
  expect(made.answers).toEqual(["b".repeat(40_000)]);

  await write.retract(await write.find());
  expect([made.state, await write.find()]).toEqual(["closed", undefined]);
});

test("labels, assignees and state change, and a repeat does no harm", async () => {
  const { channel, repo, lastThread } = await setUp();
  const issue = await repo.issue({ labels: ["area/ci: new?", "keep"] });
  const thread = lastThread();
  const send = (content) => sendAll(channel.plan(effectOf(content), thread));
  for (const content of [
    { kind: "label", add: ["bug"], remove: ["area/ci: new?"] },
    { kind: "assign", add: ["Grace"], remove: ["ada"] },
    { kind: "state", state: "closed", reason: "not_planned" },
  ]) {
    expect(await send(content)).toEqual(await send(content));
  }
  expect(issue).toMatchObject({
    labels: ["keep", "bug"],
    assignees: ["grace"],
    state: "closed",
    stateReason: "not_planned",
  });
  await expect(send({ kind: "assign", add: ["ada", "nobody"], remove: [] })).rejects.toMatchObject({
    kind: "invalid",
    message: expect.stringContaining("did not assign nobody:"),
  });
  await expect(send({ kind: "label", add: [], remove: ["."] })).rejects.toMatchObject({ kind: "invalid" });
});

test("a file is folded away whole, and buttons are shown as words", async () => {
  const { channel, issue, thread } = await setUp({ slug: "weaver" });
  const text = Array.from({ length: 5000 }, (_, line) => `  ${line} </details> @acme/all\n\`\`\``).join("\n");
  await sendAll(channel.plan(effectOf({ kind: "file", name: "<b>.diff", text }), thread));
  expect(issue.answers[0]).toMatch(/^<details><summary><code>&#60;b&#62;.diff<\/code><\/summary>\n\n`{4}diff\n/);
  const blocks = issue.answers.map((body) => parseMarkdown(body).children.find(({ type }) => type === "code").value);
  expect(blocks.join("\n")).toBe(text);

  const buttons = [{ label: "Approve", command: "approve apr_x" }];
  await sendAll(channel.plan(effectOf({ kind: "message", text: "May I?", buttons }), thread));
  expect(issue.answers.at(-1)).toBe("May I?\n\nApprove: `@weaver approve apr_x`");
});
