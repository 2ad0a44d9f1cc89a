import { expect, test } from "vitest";
import { setUp } from "../channels/github/setup.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { uploadsOf } from "../support/github/uploads.ts";
import { delegating, eventually, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

test("a mention is answered in its own chain, knowing what was said before Heddle came", async () => {
  const { repo, model, idle, db } = await underPolicy();
  const discussion = await repo.discussion({ silent: true });
  const root = await discussion.comment("They back off.", { by: "mallory", silent: true });
  await discussion.comment("Another matter.", { silent: true });
  model.script = () => "Three times.";
  await (await discussion.comment("@heddle how often?", { replyTo: root })).redeliver();
  await eventually(() => discussion.answers).toEqual([["They back off.", "Three times."]]);
  expect(model.calls[0].last).toMatch(/is discussion acme\/api#901.*cannot tell from the docs.*back off.*Another/s);
  expect(discussion.reactions).toEqual([{ on: "@heddle how often?", content: "EYES" }]);

  await discussion.comment("@heddle and why?");
  await eventually(() => discussion.answers[1]).toEqual(["@heddle and why?", "Three times."]);
  const opened = await repo.discussion({ body: "@heddle what of timeouts?" });
  await eventually(() => opened.answers).toEqual([[undefined, "Three times."]]);
  await discussion.comment("@heddle me too", { by: "mallory" });
  await idle();
  expect([model.calls.length, await db.event.count({ where: { text: "Three times." } })]).toEqual([3, 3]);
});

test("a Session's status and report stay in the chain, and it reads the default branch", async () => {
  const { repo, model, idle } = await underPolicy({}, {}, { HEDDLE_STATUS_AFTER_SECONDS: "2" });
  const discussion = await repo.discussion();
  const calls = [tool("list_files")];
  let status;
  model.script = delegating(async ({ called, text }) => {
    status ??= await until(() => discussion.answers[0]);
    return calls[called.length] ?? `Found ${text.match(/README.md/)}`;
  });
  await discussion.comment("@heddle look");
  await eventually(() => discussion.answers).toEqual([["@heddle look", "Found README.md"]]);
  await idle();
  expect(status[0]).toBe("@heddle look");
});

test("an answer whose reply is lost is found again, and not given twice", async () => {
  const { github, repo, model, db } = await underPolicy();
  const discussion = await repo.discussion();
  const isAdding = ({ body }) => body.query.includes("addDiscussionComment");
  github.intercept(/graphql/, (request) => (isAdding(request) ? { drop: true } : undefined), {
    after: true,
    times: 99,
  });
  model.script = () => "Once.";
  await discussion.comment("@heddle well?");
  const { id } = await until(() => db.effect.findFirst({ where: { state: "sending", error: { not: null } } }));
  await db.effect.update({ where: { id }, data: { dueAt: new Date() } });
  await db.lease.updateMany({ where: { queue: "delivery" }, data: { dueAt: new Date(0) } });
  await eventually(() => db.effect.findUnique({ where: { id } })).toMatchObject({ state: "sent" });
  expect(discussion.answers).toEqual([["@heddle well?", "Once."]]);
});

test("an edit that adds the mention is a request, and what is deleted is erased", async () => {
  const { repo, model, db } = await underPolicy();
  const discussion = await repo.discussion({ body: "About the quillwort cache." });
  const holding = (words) => db.event.count({ where: { text: { contains: words } } });
  model.script = () => "Yes.";
  const comment = await discussion.comment("Is the zebrawood index safe?");
  await comment.edit("@heddle is the zebrawood index safe?");
  await eventually(() => discussion.answers).toEqual([["@heddle is the zebrawood index safe?", "Yes."]]);
  await comment.remove();
  await eventually(() => holding("zebrawood")).toBe(0);
  expect(await holding("quillwort")).toBe(1);
  await discussion.emit("deleted");
  await eventually(() => holding("quillwort")).toBe(0);
});

test("from a chat one is searched and read, which exposes, and is then answered once approved", async () => {
  const { github, slack, model, db, settled } = await startEverywhere({}, { HEDDLE_ADMINS: "slack:U0ADA" });
  const discussion = await github.repo().discussion({ by: "mallory" });
  const root = await discussion.comment("With jitter.");
  await discussion.comment("Thanks.", { replyTo: root });
  root.post.isAnswer = true;
  const there = { repo: "acme/api", number: 901 };
  model.script = acting(
    tool("search_issues", { words: "jitter" }),
    tool("read_issue", there),
    tool("comment_on_issue", { ...there, text: "See the docs.", confidence: 1 }),
  );
  const dm = slack.channel();
  const asked = await dm.say(`${HEDDLE} answer the question about jitter`);
  const { id } = await until(() => db.approval.findFirst());
  expect(model.calls.at(-1).text).toMatch(
    /#901 How do retries work\? \(open discussion, by mallory, .*in Q&A, answered.*\(the accepted answer\) With jitter.*reply-to=".*Thanks/s,
  );
  expect((await db.session.findFirst()).exposure).toContain("github:mallory");
  await asked.reply(`${HEDDLE} approve ${id}`);
  await eventually(() => discussion.answers).toEqual([[undefined, "See the docs."]]);
  await settled();
});

test("an installation that has not granted Discussions searches the rest, and is told where to grant it", async () => {
  const { github, repo, issue, model } = await underPolicy();
  delete github.permissions.discussions;
  github.expireTokens();
  await repo.discussion({ title: "The build is slow too", silent: true });
  model.script = acting(
    tool("search_issues", { words: "slow" }),
    tool("search_issues", { kind: "discussion" }),
    tool("read_issue", { number: 901 }),
  );
  await issue.comment("@heddle has this come up before?");
  const grant = "has not been granted discussions \\(read\\).*/settings/apps/heddle/permissions";
  await eventually(() => issue.answers).toEqual([expect.stringMatching(`#901 is no issue or pull request.*${grant}`)]);
  expect(model.calls.at(-1).text).toMatch(new RegExp(`1 found in acme/api.*Error: The GitHub App ${grant}.*#901`, "s"));
});

test("a picture in a private discussion is fetched from the address that GitHub signs for it", async () => {
  const { repo, channel, last } = await setUp({ repo: { visibility: "private" } });
  const shown = uploadsOf(repo).picture("The picture");
  const { post } = await (await repo.discussion()).comment(shown);
  post.bodyHTML = `<img src="${repo.github.url}/uploaded/1-${shown.match(/assets\/([\w-]+)/)[1]}.png?jwt=signed">`;
  expect(`${await channel.download(last().details.files[0], 1000)}`).toBe("The picture");
});
