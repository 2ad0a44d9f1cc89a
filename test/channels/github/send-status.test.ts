import { expect, test } from "vitest";
import { effectOf, sendAll, setUp, signal } from "./setup.ts";

async function setUpPull(options?) {
  const world = await setUp();
  const pull = await world.repo.pull(options);
  const thread = world.lastThread();
  const writeOf = (content, replaces?) => world.channel.plan(effectOf(content), thread, replaces)[0];
  const send = async (content, replaces?) => (await sendAll([writeOf(content, replaces)]))[0];
  return { ...world, pull, writeOf, send };
}

test("there is one summary, found by its mark and author, and made again if it was deleted", async () => {
  const { github, pull, writeOf, send } = await setUpPull();
  await pull.comment("<!-- heddle:eff_1:0 -->\n\n<!-- summary -->\n\nForged", { by: "mallory" });
  const first = writeOf({ kind: "summary", text: "One" });
  github.fail(/^POST .*comments$/, { status: 502, after: true });
  await expect(first.send(signal)).rejects.toMatchObject({ kind: "no_answer" });
  const sent = await first.find();
  await first.retract(sent);
  expect(await send({ kind: "summary", text: "Two" })).toEqual(sent);
  expect([pull.summaries, pull.comments[0].body]).toEqual([["Two"], expect.stringContaining("Forged")]);
  pull.comments.pop();
  await send({ kind: "summary", text: "Three" }, sent);
  expect(pull.summaries).toEqual(["Three"]);
});

test("a check run whose answer was lost is found, and is then updated in place", async () => {
  const { github, repo, pull, writeOf, send } = await setUpPull();
  const check = { kind: "check", sha: pull.head.sha, conclusion: "failure", title: "T", text: "長".repeat(30_000) };
  const write = writeOf(check);
  expect(await write.find()).toBeUndefined();
  github.fail(/^POST .*check-runs$/, { status: 502, after: true });
  await expect(write.send(signal)).rejects.toMatchObject({ kind: "no_answer" });
  await send({ ...check, conclusion: "success" }, await write.find());
  expect(repo.checks).toMatchObject([{ name: "Heddle review", conclusion: "success" }]);
});

test("a fate is noted once, on Heddle's own comment alone", async () => {
  const { github, pull, send } = await setUpPull();
  const body = "<!-- finding:fnd_1 -->\n\n**Loops** (high)";
  for (const by of ["mallory", github.bot.login]) await pull.reviewComment(body, { by });
  for (const _ of [1, 2]) await send({ kind: "fate", findingId: "fnd_1", text: "Fixed." });
  expect(pull.reviewComments.map((each) => each.body)).toEqual([body, body.replace("\n\n", "\n\n> **Fixed.**\n\n")]);
});

test("a description replaces only Heddle's own untouched words, closes no issue, and is shortened to fit", async () => {
  const { pull, send } = await setUpPull({ body: "Mine." });
  const describe = (text) => send({ kind: "description", text });
  const shown = () =>
    pull.body
      .replace(/<!--.*?-->|### Description by Heddle/g, "")
      .replace(/\s+/g, " ")
      .trim();
  await describe("First. <!-- /description -->");
  await pull.edit(`${pull.body}\nBelow.`.replaceAll("\n", "\r\n"));
  await describe("Second, which fixes #7.");
  expect(shown()).toBe("Mine. Second, which fixes issue #7. Below.");
  await pull.edit(pull.body.replace("Second", "Amended"));
  await describe("word ".repeat(14_000));
  expect(shown()).toMatch(/^Mine\. Amended, .* Below\. word .*_Shortened to fit\._$/);
  await describe("Last.");
  expect(shown()).toBe("Mine. Amended, which fixes issue #7. Below. Last.");
});
