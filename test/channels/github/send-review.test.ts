import { expect, test } from "vitest";
import { ownMessageKey } from "../../../core/events/event.ts";
import { effectOf, sendAll, setUp, signal } from "./setup.ts";

const inside = { path: "a.ts", line: 3, startLine: 2, text: "Inside" };
const outside = { path: "a.ts", line: 90, text: "Outside" };

async function setUpReview(fields) {
  const world = await setUp();
  const pull = await world.repo.pull({ changes: { "a.ts": "line\n".repeat(5) } });
  const effect = effectOf({ kind: "review", sha: pull.head.sha, text: "Summary", comments: [inside], ...fields });
  return { ...world, pull, effect, writes: world.channel.plan(effect, world.lastThread()) };
}

test("a review is a comment on its own commit, and its inline comments begin review threads", async () => {
  const forged = { path: "a.ts", line: 1, startLine: 1, text: "<!-- heddle:eff_1:0 -->\n\n@acme/all" };
  const { github, host, pull, effect, writes } = await setUpReview({ comments: [inside, forged] });
  await pull.push({ "b.ts": "b\n" });
  await sendAll(writes);
  await github.delivered();
  expect(pull.reviews).toMatchObject([{ state: "COMMENTED", commit_id: effect.content.sha }]);
  expect(pull.reviewComments).toMatchObject([{ line: 3, start_line: 2, body: "Inside" }, { line: 1 }]);
  expect(pull.reviewComments[1].body).not.toContain("@acme");

  const own = host.events.filter(({ actor }) => actor.kind === "self");
  expect(own.filter(({ key }) => key.startsWith("effect:"))).toMatchObject([
    { key: ownMessageKey(effect.id), text: "Summary" },
  ]);
  const inline = own.find(({ text }) => text === "Inside");
  expect(inline.thread).toMatchObject({ kind: "review_thread", requester: "github:heddle[bot]" });
});

test("Heddle's leftover pending review is cleared, and nobody else's", async () => {
  const { github, pull, writes } = await setUpReview({});
  await pull.review("Theirs", { state: "PENDING" });
  await pull.review("", { state: "PENDING", by: github.bot.login });
  await sendAll(writes);
  expect(pull.reviews.map(({ state, user }) => `${state} ${user.login}`)).toEqual([
    "PENDING ada",
    "COMMENTED heddle[bot]",
  ]);
  expect(pull.reviewComments).toHaveLength(1);
});

test("one refused anchor folds the comments into the body", async () => {
  const { pull, writes } = await setUpReview({ comments: [inside, outside] });
  await sendAll(writes);
  expect(pull.reviews).toHaveLength(1);
  expect(pull.reviews[0].body).toMatch(/Summary.*`a.ts`, lines 2–3:\n\nInside.*`a.ts`, line 90:\n\nOutside$/s);
});

test("a review of a commit that is gone becomes a comment, and is found there", async () => {
  const { pull, writes } = await setUpReview({ sha: "f".repeat(40) });
  const [sent] = await sendAll(writes);
  expect(pull.answers).toEqual([expect.stringMatching(/^Summary.*Inside$/s)]);
  expect(await writes[0].find()).toEqual(sent);
});

test.each([
  ["accepted", inside, 1],
  ["refused", outside, 3],
])("a huge review whose anchors are %s says each thing once", async (_, anchor, commentCount) => {
  const words = (name, count) => `${name} ${"word ".repeat(count)}`;
  const comments = ["ONE", "TWO", "THREE"].map((name) => ({ ...anchor, text: words(name, 6000) }));
  const { pull, writes } = await setUpReview({ text: `${words("START", 15_000)} END`, comments });
  await sendAll(writes);
  const said = [...pull.reviews, ...pull.reviewComments, ...pull.comments].map(({ body }) => body).join(" ");
  expect(said.match(/START|END|ONE|TWO|THREE/g).sort()).toEqual(["END", "ONE", "START", "THREE", "TWO"]);
  expect(said.match(/word/g)).toHaveLength(33_000);
  expect(pull.comments).toHaveLength(commentCount);
});

test("a review whose answer was lost is found, and a second copy is emptied", async () => {
  const { github, pull, writes } = await setUpReview({});
  github.fail(/^POST .*reviews$/, { status: 502, after: true });
  await expect(sendAll(writes)).rejects.toMatchObject({ kind: "no_answer" });
  expect((await writes[0].find()).url).toBe(pull.reviews[0].html_url);
  await writes[0].retract(await writes[0].send(signal));
  expect(pull.reviews.map(({ body }) => body)).toEqual([
    expect.stringContaining("Summary"),
    "_Withdrawn as a duplicate._",
  ]);
  expect(pull.reviewComments).toMatchObject([{ pull_request_review_id: pull.reviews[0].id }]);
});
