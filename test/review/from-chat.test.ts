import { expect, test } from "vitest";
import { startEverywhere } from "../support/chats.ts";
import { gate, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

const finding = { path: "a.ts", line: 1, severity: "high", title: "Loses the error", body: "It is dropped." };
const reviewing = (call) =>
  call.tools.includes("submit_review")
    ? tool("submit_review", { summary: "Adds retries.", findings: [finding] })
    : "Fine.";

test("a review asked for in chat takes write access, sees nothing of the chat, and comes back only where it may", async () => {
  const { github, slack, model, link, setPolicy, settled } = await startEverywhere();
  const repo = github.repo({ name: "acme/my_api", visibility: "private", files: { "a.ts": "one\n" } });
  const [first, second, third] = [
    await repo.pull({ changes: { "a.ts": "two\n" } }),
    await repo.pull({ changes: { "a.ts": "three\n" } }),
    await repo.pull({ changes: { "a.ts": "four\n" } }),
  ];
  const [general, dm] = [slack.channel({ name: "general" }), slack.dm("grace")];
  model.script = reviewing;
  const root = await general.say("The merger is on Friday.");
  const ask = (text, by = "grace") => root.reply(`${HEDDLE} ${text}`, { by }).then(settled);

  await ask("review acme/my_api#1");
  await ask("review acme/no_api#1");
  expect(general.answers[0]).toContain("the way to link your GitHub account in a DM");
  expect(general.answers[1].replace("no_api", "my_api")).toBe(general.answers[0]);
  expect(model.calls).toEqual([]);

  await link("slack:u0grace", "github:grace");
  await ask("review acme/my_api#9");
  expect(general.answers.at(-1)).toBe("acme/my_api has no pull request #9.");
  await ask("please review acme/my_api#1");
  expect(first.reviewComments).toHaveLength(1);
  expect(general.answers.at(-1)).toContain("may not read that repository");
  expect(general.answers.join()).not.toMatch(/Adds retries|Loses the error/);

  await dm.say(`<${second.url}/files>`, { by: "grace" }).then(settled);
  expect(dm.answers.slice(-2)).toEqual([
    expect.stringContaining("Reviewing"),
    expect.stringMatching(/Adds retries.*Loses the error/s),
  ]);

  await setPolicy({
    chats: [{ place: "slack:#general", repositories: "acme/my_api" }],
    grants: [{ tools: "submit_review", do: "allow", for: "trusted", from: "slack:#general" }],
  });
  await ask("review #3", "ada");
  expect(third.reviewComments).toHaveLength(1);
  expect(model.calls.filter(({ tools }) => tools.includes("start_session"))).toEqual([]);
  expect(JSON.stringify(model.calls)).not.toMatch(/merger|#general|please review/);
});

test("a review asked for in other words gets none of them, and the chat hears of the one that replaces it", async () => {
  const { github, telegram, model, settled } = await startEverywhere();
  const pull = await github.repo({ name: "acme/api" }).pull({ changes: { "a.ts": "two\n" } });
  const dm = telegram.dm();
  model.script = (call) => (call.tier === "fast" ? tool("review_pull", { pull: "acme/api#1" }) : gate().opened);
  dm.say("could you look over acme/api#1 before the merger?");
  await until(() => model.calls.length === 2);
  model.script = reviewing;
  await pull.comment("@heddle review").then(settled);
  expect(dm.answers.slice(-2)).toEqual([
    expect.stringContaining("Reviewing"),
    expect.stringContaining("Loses the error"),
  ]);
  expect(JSON.stringify(model.calls.slice(1))).not.toContain("merger");
});
