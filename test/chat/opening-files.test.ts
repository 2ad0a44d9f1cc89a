import { expect, test } from "vitest";
import { acting, underPolicy } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { PNG, pdfOf, wordOf } from "../support/documents.ts";
import { uploadsOf } from "../support/github/uploads.ts";
import { delegating, eventually } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

const PICTURE = `data:image/png;base64,${PNG.toString("base64")}`;
const CANVAS = "application/vnd.slack-docs";
const idsIn = ({ text }) => [...new Set(text.match(/evt_\w+\/\d+/g))];
const resultsOf = ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ content }) => content);
/** A Session that opens every file that it has been told of. */
const opening = delegating((call) =>
  call.called.length > 0 ? "Read." : idsIn(call).map((id) => tool("open", { id })),
);

test("files from earlier in a Slack thread are opened by their ids, and a bad one says why", async () => {
  const { slack, model, settled } = await startEverywhere();
  const general = slack.channel();
  const canvas = (items) => `<div class="quip-canvas-content"><h1>Plan</h1><ul>${items}</ul></div>`;
  const plan = slack.file("Plan", canvas("<li class='checked'>Tag</li><li>Ship</li>"), CANVAS);
  const files = [
    slack.file("spec.pdf", pdfOf(["The quota is 42"]), "application/pdf"),
    slack.file("notes.docx", wordOf("Grace owns it"), "application/zip"),
    plan,
    slack.file("shot.png", PNG, "image/png"),
    slack.file("scan.pdf", pdfOf([""]), "application/pdf"),
    slack.file("locked.docx", Buffer.from("d0cf11e0a1b11ae1", "hex")),
    { ...slack.file("huge.pdf", "x", "application/pdf"), size: 3e7 },
  ];
  const { ts } = await general.say("The deploy broke.");
  await general.say("", { by: "grace", thread_ts: ts, files }).then(settled);
  expect(slack.calls("files")).toEqual([]);

  model.script = opening;
  await general.say(`${HEDDLE} what do those say?`, { thread_ts: ts }).then(settled);
  expect(resultsOf(model.calls.at(-1))).toEqual([
    expect.stringMatching(/^<quote id="evt_\w+\/1" file="spec.pdf">\n\[Page 1]\nThe quota is 42\n/),
    expect.stringContaining("Grace owns it"),
    expect.stringMatching(/Plan\s+\* \[done] Tag\s+\* Ship/),
    expect.stringContaining("is a picture"),
    expect.stringMatching(/^Error: scan.pdf cannot be read: .*may be a scan/),
    expect.stringMatching(/^Error: locked.docx cannot be read: it is encrypted/),
    "Error: huge.pdf cannot be read: it is over 25 MB.",
  ]);
  expect(model.calls.at(-1).images).toEqual([PICTURE]);
  expect(general.answers).toEqual(["Read."]);

  slack.files.get(plan.id).content = canvas("<li>Rest</li>");
  slack.files.delete(files[0].id);
  await general.say(`${HEDDLE} and now?`, { thread_ts: ts }).then(settled);
  expect(resultsOf(model.calls.at(-1)).join()).toMatch(/The quota is 42.*Rest/s);
});

test("a file stays with its Audience, and what was read of it goes when its message is deleted", async () => {
  const { github, slack, model, db, settled } = await startEverywhere();
  const general = slack.channel();
  const said = await general.say("Figures", { files: [slack.file("q3.txt", "Takeover of Zanzibar Holdings")] });
  model.script = opening;
  await general.say(`${HEDDLE} sum it up`, { thread_ts: said.ts }).then(settled);
  const [id] = idsIn(model.calls.at(-1));
  const copies = () =>
    db.read`SELECT FROM "Step" WHERE data::text LIKE '%Zanzibar%' UNION ALL SELECT FROM "Event" WHERE details::text LIKE '%Zanzibar%'`;
  expect(await copies()).toHaveLength(2);

  model.script = acting(tool("open", { id }));
  const issue = await github.repo().issue();
  await issue.comment("@heddle read it").then(settled);
  expect(issue.answers).toEqual([expect.stringContaining("that can be read from this Thread")]);

  await said.remove();
  await eventually(copies).toEqual([]);
});

test.each(["public", "private"])(
  "screenshots in a %s repository are seen, and no token goes with them",
  async (visibility) => {
    const { github, repo, model, db, idle } = await underPolicy({}, { visibility });
    const uploads = uploadsOf(repo);
    const body = `It crashes.\n${uploads.picture(PNG)}\n${uploads.file("trace.pdf", pdfOf(["Stack overflow"]))}`;
    const issue = await repo.issue({
      by: "mallory",
      body: `${body}\n![](https://example.com/user-attachments/files/1/a.png)`,
    });
    await (await issue.comment("Me too")).edit(`Me too ${uploads.picture(PNG)}`);
    await (await issue.comment(`Oops ${uploads.picture(PNG)}`)).edit("Oops");
    model.script = opening;
    await issue.comment("@heddle what do you see?").then(idle);

    expect(model.calls.at(-1).images).toEqual([PICTURE, PICTURE]);
    expect(resultsOf(model.calls.at(-1))).toEqual([
      expect.stringContaining("is a picture"),
      expect.stringContaining(visibility === "public" ? "Stack overflow" : "lets an App fetch only the pictures"),
      expect.stringContaining("is a picture"),
    ]);
    expect((await db.session.findFirst()).exposure).toContain("github:mallory");

    model.script = () => "A dialog.";
    await issue.comment(`@heddle and this? ${uploads.picture(PNG)}`).then(idle);
    expect(model.calls.at(-1).images).toEqual([PICTURE]);
    const fetched = github.requests.filter(({ line }) => /^GET \/(?:uploaded|user-attachments)/.test(line));
    expect(new Set(fetched.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
  },
);

test("an upload that redirects off GitHub is not followed", async () => {
  const { github, issue, model, idle } = await underPolicy();
  const location = `${model.env.OPENAI_BASE_URL}/elsewhere`;
  github.intercept(/user-attachments/, () => ({ status: 302, headers: { location } }));
  await issue.comment(`@heddle see ${github.url}/user-attachments/files/1/log.txt.`).then(idle);
  expect(issue.answers[0]).toMatch(/log.txt.*kept outside GitHub/);
});

test("from a chat, the screenshot of an issue that Heddle never heard of is seen", async () => {
  const { github, slack, model, db, settled } = await startEverywhere();
  const repo = github.repo();
  const { number } = await repo.issue({ by: "mallory", body: uploadsOf(repo).picture(PNG), silent: true });
  const moves = (call) => [tool("read_issue", { repo: repo.name, number }), tool("open", { id: idsIn(call)[0] })];
  model.script = delegating((call) => moves(call)[call.called.length] ?? "A dialog.");
  await slack.channel().say(`${HEDDLE} what does #${number} show?`).then(settled);
  expect(model.calls.at(-1).images).toEqual([PICTURE]);
  expect((await db.session.findFirst()).exposure).toContain("github:mallory");
});

test("a canvas exposes, whoever shared it, since others can edit it afterwards", async () => {
  const { slack, model, db, settled } = await startEverywhere();
  const plan = slack.file("Plan", '<div class="quip-canvas-content">Ship</div>', CANVAS);
  model.script = opening;
  await slack
    .channel()
    .say(`${HEDDLE} do as it says`, { files: [plan] })
    .then(settled);
  expect((await db.session.findFirst()).exposure).toContain("unknown");
});
