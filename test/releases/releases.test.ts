import { expect, test } from "vitest";
import { acting, underPolicy } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { eventually, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";

const draft = (args) => tool("draft_release", { tag: "v2.4.0", notes: "Retries.", confidence: 1, ...args });
const results = ({ calls }) => calls.at(-1).messages.flatMap(({ role, content }) => (role === "tool" ? content : []));
const drafts = (repo) => repo.releases.filter((each) => each.draft);
const notesOf = ({ body }) => body.replace(/^<!--.*?-->\s*/, "");

/** v2.3.0 is out, and one pull request has been merged since. */
async function release(repo, options?) {
  repo.git.run("update-ref", "refs/tags/v2.3.0", "main");
  repo.addRelease({ tag_name: "v2.3.0", body: "## Fixed" });
  const pull = await repo.pull({ labels: ["bug"], silent: true, ...options });
  repo.git.run("update-ref", "refs/heads/main", pull.head.sha);
  await pull.close({ merged: true, silent: true });
}

test("the notes since a tag end in a draft Release, which a second request changes", async () => {
  const { repo, issue, model, db, idle } = await underPolicy();
  await release(repo);
  const commit = (count) =>
    `commit refs/heads/main\ncommitter ada <a@example.com> ${2e9 + count} +0000\ndata <<END\nChange ${count}\nEND\n`;
  const script = Array.from({ length: 120 }, (_, count) => commit(count) + (count ? "" : "from refs/heads/main^0\n"));
  repo.git.bytes(["fast-import", "--quiet"], Buffer.from(script.join("")));
  model.script = acting(
    tool("list_releases"),
    tool("list_merged", { since: "2.3" }),
    draft({ notes: "[Retries](https://evil.example/x)" }),
  );
  await issue.comment("@heddle draft the release notes since v2.3", { by: "grace" });
  await eventually(() => issue.answers).toEqual([expect.stringMatching(/Saved v2.4.0 as a draft Release.*untagged-/)]);
  const [listed, merged] = results(model);
  expect(listed).toMatch(/^v2.3.0: published .*Latest tags: v2.3.0/s);
  expect(merged).toMatch(
    /from v2.3.0 to the default branch: 121 changes.*\n#2 Add a retry \(by ada, bug\)\n.*Change 119/s,
  );
  expect(drafts(repo)).toMatchObject([{ tag_name: "v2.4.0", name: "v2.4.0" }]);
  expect(drafts(repo)[0].body).not.toContain("](https://evil.example");
  await idle();

  model.script = acting(tool("list_releases", { tag: "v2.4.0" }), draft({ notes: "Retries, shorter." }));
  await issue.comment("@heddle shorter, please", { by: "grace" });
  await eventually(() => drafts(repo).map(notesOf)).toEqual(["Retries, shorter."]);
  expect([drafts(repo)[0].tag_name, repo.releases.length, await db.approval.count()]).toEqual(["v2.4.0", 2, 0]);
});

test("a contributor's title exposes, so the notes take an Approval, and a lost answer makes no second draft", async () => {
  const { github, repo, issue, model, db, approval } = await underPolicy();
  await release(repo, { by: "mallory" });
  github.fail(/POST .*releases$/, { drop: true, after: true });
  model.script = acting(tool("list_merged", { since: "v2.3.0" }), draft());
  await issue.comment("@heddle draft the notes");
  const { id } = await approval();
  await eventually(() => issue.answers[0]).toMatch(/Save the draft Release v2.4.0 of acme\/api.*Retries/s);
  expect(drafts(repo)).toEqual([]);
  await issue.comment(`@heddle approve ${id}`);
  await until(() => db.effect.count({ where: { state: "sending", error: { not: null } } }));
  await db.effect.updateMany({ where: { state: "sending", awaited: true }, data: { dueAt: new Date() } });
  await db.lease.updateMany({ where: { queue: "delivery" }, data: { dueAt: new Date(0) } });
  await eventually(() => issue.answers.at(-1)).toMatch(/Saved v2.4.0/);
  expect([drafts(repo).length, github.count(/(POST|PATCH) .*releases/)]).toEqual([1, 1]);
});

test("nothing published is changed, and a person's draft is neither shown in public nor lost", async () => {
  const { repo, issue, model } = await underPolicy();
  await release(repo);
  repo.addRelease({ tag_name: "v2.4.0", draft: true, body: "Closes a hole." });
  const cases = [
    [tool("list_releases", { tag: "v2.4.0" }), /^Error: .*no Release "v2.4.0" that can be read here/],
    [tool("list_merged", { since: "v9" }), /^Error: acme\/api has no tag or branch "v9". Its latest tags: v2.3.0/],
    [draft({ tag: "v2.3.0", overwrite: true }), /^Error: v2.3.0 is published/],
    [tool("list_releases"), /^v2.3.0[^\n]*\n\nLatest/],
    [draft({ tag: "next one" }), /^Nothing was done.*no spaces/s],
    [draft({ tag: "v3", branch: "gone" }), /^Error: .*no commit for gone/],
    [draft(), /^Error: The draft of v2.4.0 has notes that would be lost. They cannot be read/],
  ];
  model.script = acting(...cases.map(([call]) => call));
  await issue.comment("@heddle draft the notes");
  await until(() => issue.answers[0]);
  expect(results(model)).toEqual(cases.map(([, told]) => expect.stringMatching(told)));
  expect(repo.releases.map(notesOf)).toEqual(["## Fixed", "Closes a hole."]);
});

test("from a DM, someone with write access has a person's draft read and replaced", async () => {
  const { github, slack, model, link, db } = await startEverywhere();
  const repo = github.repo({ visibility: "private" });
  repo.addRelease({
    tag_name: "v2.4.0",
    name: "Winter",
    draft: true,
    body: "Closes a hole.",
    target_commitish: "next",
  });
  await link("slack:u0grace", "github:grace");
  const there = { repo: "acme/api", tag: "v2.4.0" };
  model.script = acting(
    draft(there),
    tool("list_releases", there),
    draft({ ...there, notes: "Both.", overwrite: true }),
  );
  const dm = slack.dm("grace");
  await dm.say("add retries to the draft of 2.4", { by: "grace" });
  const { id } = await until(() => db.approval.findFirst());
  expect(results(model)).toEqual([
    expect.stringMatching(/Read them with list_releases/),
    expect.stringContaining("Closes a hole."),
  ]);
  await dm.say(`approve ${id}`, { by: "grace" });
  await eventually(() => drafts(repo).map(notesOf)).toEqual(["Both."]);
  expect(repo.releases).toMatchObject([{ name: "Winter", tag_name: "v2.4.0", target_commitish: "next" }]);
});

test("publishing takes an Approval of that commit whatever is granted, and shows no private notes in public", async () => {
  const { repo, issue, model, approval, idle } = await underPolicy({ grants: [{ tools: "*", do: "allow" }] });
  const release = repo.addRelease({ tag_name: "v2.4.0", draft: true, body: "A secret fix." });
  model.script = acting(tool("publish_release", { tag: "v2.4.0" }));
  await issue.comment("@heddle ship it");
  const stale = await approval();
  expect(stale.shown).not.toContain("secret");
  const { sha } = await repo.push({ "late.txt": "late" });
  await issue.comment(`@heddle approve ${stale.id}`).then(idle);
  expect(release.draft).toBe(true);

  await issue.comment("@heddle ship it now");
  const { id, shown } = await approval();
  expect(shown).toContain(`will be made at ${sha.slice(0, 12)}`);
  await issue.comment(`@heddle approve ${id}`).then(idle);
  expect([release.draft, release.body, repo.git.resolve("refs/tags/v2.4.0")]).toEqual([false, "A secret fix.", sha]);
  expect(issue.answers.at(-1)).toContain("Published v2.4.0");
});
