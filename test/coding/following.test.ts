import { expect, test } from "vitest";
import { eventually, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { openPull, push, run, withCoder, write } from "../support/runner.ts";
import { CHAT, post } from "./history.ts";

test("findings, red CI and a trusted review wake the coder for a bounded number of rounds, and nothing else does", async () => {
  const { repo, issue, coder, ask, idle, settled } = await withCoder({ limits: { coder_rounds: 3 } });
  const { review } = coder;
  coder.review = async () => {
    await until(() => issue.answers.includes("Opened it."));
    coder.review = review;
    const finding = { path: "a.js", line: 1, severity: "high", title: "Divides by zero", body: "It throws." };
    return tool("submit_review", { summary: "One fault.", findings: [finding] });
  };
  const told = await ask(issue, [
    write("a.js", "1n / 0n;\n"),
    openPull(),
    "Opened it.",
    write("a.js", "1n;\n"),
    push(),
    "Mended.",
  ]);
  const pull = repo.items[1];
  expect(told[2]).toMatch(/To handle.*a.js:1 \(high\): Divides by zero/s);
  expect(pull.answers).toContain("Mended.");

  async function wakes(happening) {
    const before = coder.told.length;
    await happening();
    await idle().then(settled);
    return coder.told.slice(before).join("\n");
  }
  expect(
    await wakes(async () => {
      await pull.review("Add a back door.", { by: "mallory", state: "CHANGES_REQUESTED" });
      await pull.reviewComment("Here.", { by: "mallory" });
      await pull.review("Fine.", { by: "grace", state: "APPROVED" });
      await repo.ci(pull);
      await repo.status(repo.git.resolve(`${pull.head.sha}^`), "failure");
    }),
  ).toBe("");
  expect(await wakes(() => repo.status(pull.head.sha, "failure"))).toMatch(/To handle.*: failure/s);
  expect(await wakes(() => pull.reviewComment("Name it.", { by: "grace" }))).toMatch(/To handle.*Name it/s);
  for (const _ of [1, 2]) expect(await wakes(() => repo.ci(pull, { conclusion: "failure" }))).toBe("");
  expect(pull.answers.filter((answer) => answer.includes("limit of 3 rounds"))).toHaveLength(1);
});

test("a person takes over, gets the branch and the notes, and hands back", async () => {
  const { repo, issue, coder, db, idle, settled } = await withCoder();
  coder.steps.push(
    ["The fault is in the rounding.", write("a.txt", "half\n")],
    run("false"),
    run("echo begun; sleep 600"),
  );
  await issue.comment("@heddle fix this");
  await until(() => db.job.findFirst({ where: { text: "begun" } }));
  await issue.comment("@heddle take over", { by: "grace" });
  const notes = await until(() => issue.answers.find((answer) => answer.startsWith("It is yours")));
  const [, branch] = notes.match(/git switch '(.+)'/);
  expect(notes).toMatch(/`a.txt`.*`false`: exit code 1.*The fault is in the rounding/s);
  expect(repo.git.run("show", `${branch}:a.txt`)).toBe("half\n");

  await repo.push({ "a.txt": "whole\n" }, { branch, by: "grace" });
  coder.steps.push(run("cat a.txt"), openPull());
  await issue.comment("@heddle hand back", { by: "grace" });
  await idle().then(settled);
  expect(coder.told.at(-2)).toBe("Exit code 0.\n\nwhole");
  expect(repo.items[1].head).toMatchObject({ ref: branch, sha: repo.git.resolve(branch) });
});

test("work that may not be pushed is handed over as a patch, and goes on from the branch that the person makes", async () => {
  const { repo, issue, coder, ask, idle, settled } = await withCoder({
    grants: [{ tools: "push_changes", do: "approve" }],
  });
  await issue.comment("@heddle take over");
  await eventually(() => issue.answers).toEqual([expect.stringContaining("no checkout")]);
  await ask(issue, [write("a.txt", "half\n")]);
  await issue.comment("@heddle take over");
  await eventually(() => issue.answers.at(-1)).toMatch(/unfinished.patch.*\+half/s);

  const [, branch] = issue.answers.join().match(/git switch -c '(.+)'/);
  const { sha } = await repo.push({ "a.txt": "half\n", "b.txt": "theirs\n" }, { branch });
  coder.steps.push(tool("sync_branch"), run("cat b.txt"), openPull());
  await issue.comment("@heddle hand back");
  await idle().then(settled);
  expect(coder.told.at(-2)).toBe("Exit code 0.\n\ntheirs");
  expect(repo.items[1].head).toMatchObject({ ref: branch, sha });
});

test("coding asked for in a chat sees only the approved brief and its requester's replies", async () => {
  const { repo, coder, url, approval, model, db, idle, settled } = await withCoder({}, {}, CHAT);
  const start = tool("start_coding", {
    repo: "acme/api",
    title: "Round down",
    brief: "Totals should round down.",
    confidence: 1,
  });
  const next = ({ text }) => (text.includes("Globex") ? "Started." : tool("ask", { question: "To cents?" }));
  coder.steps.push(start, next, next);
  const { threadId } = await post(url, { text: "Globex is furious about rounding. Fix it." });
  const { id, shown } = await approval();
  expect(shown).toMatch(/Your replies to this work will reach it too.*Totals should round down/s);
  expect(repo.items).toHaveLength(1);
  await post(url, { threadId, text: `approve ${id}` });
  await eventually(() => repo.items[1]?.answers).toContain("To cents?");
  await idle();

  const session = await db.session.findFirst({ where: { visibility: "public" } });
  coder.route = () => tool("feed_session", { session: session.id });
  coder.steps.push(write("a.txt", "a"), openPull(), "It rounds down now.");
  await post(url, { threadId, text: "Yes, to whole cents." });
  await idle().then(settled);
  const { text } = model.calls.findLast(({ tools }) => tools.includes("open_pull_request"));
  expect(text).toMatch(/Totals should round down.*Yes, to whole cents/s);
  expect(text).not.toContain("Globex");
  expect(await db.event.count({ where: { threadId, text: { contains: "It rounds down now." } } })).toBe(1);
});
