import { expect, test } from "vitest";
import { asChatText } from "../../core/health/alert-news.ts";
import { noteRead, readInSteps } from "../../core/links/read.ts";
import { atOnce } from "../../core/pausable.ts";
import { operationsOf } from "../console/operations.ts";
import { ADMIN_TOKEN } from "../support/api.ts";
import { underPolicy } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { openPull, run, withCoder, write } from "../support/runner.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { inWords, onGitHub } from "./readers.ts";

const NAMED = "https://named.test/cache";
const LEAK = "https://out.test/p?q=MARIGOLD";
const BOTH = `See [this](${NAMED}), [that](${LEAK}) and ![it](${NAMED}?MARIGOLD).`;
const SHOWN = `See [this](${NAMED}), that (\`https[:]//out.test/p?q=MARIGOLD\`) and it (\`https[:]//named.test/cache?MARIGOLD\`).`;

const inTurn = (...calls) => delegating((call) => calls[call.called.length] ?? BOTH);

test("on every Channel the asker's link stays, and one that the model made up is only shown", async () => {
  const { github, slack, telegram, model, settled } = await startEverywhere();
  model.script = () => BOTH;
  const [issue, channel, dm] = [await github.repo().issue(), slack.channel(), telegram.dm()];
  await issue.comment(`@heddle does ${NAMED} cover this?`);
  await channel.say(`${HEDDLE} does <${NAMED}> cover this?`);
  dm.say(`does ${NAMED} cover this?`);
  await settled();

  expect(issue.answers).toEqual([SHOWN]);
  for (const sent of [
    slack.calls("chat.postMessage"),
    telegram.requests.filter(({ method }) => method === "sendMessage"),
  ]) {
    const [, ...all] = JSON.stringify(sent).split("https://");
    expect(all.filter((rest) => !/^named\.test\/cache(?![?\w])/.test(rest))).toEqual([]);
    expect(all.length).toBeGreaterThan(0);
    expect(JSON.stringify(sent)).toContain("out.test/p?q=MARIGOLD");
  }
});

test("an address gains nothing by a brief, a child, an echo, a Memory, or Heddle's own reply being quoted", async () => {
  const { issue, repo, model, idle } = await underPolicy();
  const session = inTurn(
    tool("pin", { text: LEAK }),
    tool("read_file", { path: LEAK }),
    tool("list_files", { path: LEAK }),
  );
  model.script = (call) =>
    call.tools.includes("start_session") ? tool("start_session", { role: "assistant", brief: LEAK }) : session(call);
  await issue.comment(`@heddle see ${NAMED}`);
  await idle();
  model.script = (call) =>
    call.called.length === 0 ? tool("remember", { text: `The guides are ${NAMED} and ${LEAK}` }) : BOTH;
  await issue.comment(`> ${LEAK}\n\n@heddle remember the guides, such as ${NAMED}`);
  await idle();
  expect(issue.answers.filter((text) => text.startsWith("See"))).toEqual([SHOWN, SHOWN]);

  // A person's own address is still theirs when a Memory brings it to another Thread.
  const other = await repo.issue();
  model.script = () => BOTH;
  await other.comment("@heddle where are the guides?");
  await idle();
  expect(other.answers).toEqual([SHOWN]);
});

test("what was said in another Thread is not live until it has been read", async () => {
  const { issue, repo, model, idle } = await underPolicy();
  const other = await repo.issue({ body: `Start at ${NAMED}.` });
  await idle();
  model.script = () => BOTH;
  await issue.comment("@heddle where?");
  await idle();
  expect(onGitHub(issue.answers[0])).toEqual([]);

  model.script = () => `\`${LEAK}\``;
  await other.comment("@heddle and?");
  await idle();
  model.script = inTurn(tool("read_issue", { number: other.number }));
  await issue.comment("@heddle read the other");
  await idle();
  expect(issue.answers.at(-1)).toBe(SHOWN);
});

test("an address that recall finds is live where a person wrote it", async () => {
  const { issue, repo, model, idle } = await underPolicy();
  const other = await repo.issue();
  model.script = () => `Caching is at \`${LEAK}\``;
  await other.comment(`@heddle caching is at ${NAMED}`);
  await idle();
  model.script = inTurn(tool("recall", { query: "caching" }));
  await issue.comment("@heddle where?");
  await idle();
  expect(issue.answers).toEqual([SHOWN]);
});

test("an address that a model had a page echo is not read", () => {
  const args = JSON.stringify({ url: `https://listed.test/search?q=${encodeURIComponent(LEAK)}` });
  const steps = [{ kind: "answer", answer: { text: "", calls: [{ args }] } }, ...noteRead(`${LEAK} ${NAMED}`)];
  expect(atOnce(readInSteps(steps, [LEAK, NAMED]))).toEqual([NAMED]);
});

test("a page to admins has no link", () => {
  const text = asChatText({ title: "A Session drifts", body: `It says ${LEAK} and MARIGOLD.out.test` });
  expect(inWords(text)).toEqual([]);
  expect(text.replaceAll("\u2060", "")).toContain(LEAK);
});

test("a repository's own files count as read, in the console and the API too", async () => {
  const heddle = await underPolicy(
    {},
    { files: { "README.md": `Read [the guide](${NAMED}).\n` } },
    { HEDDLE_API_TOKEN: ADMIN_TOKEN },
  );
  const { issue, model, idle, db, url } = heddle;
  model.script = inTurn(tool("read_file", { path: "README.md" }));
  await issue.comment("@heddle where?");
  await idle();
  expect(issue.answers).toEqual([SHOWN]);

  const { id, result } = await db.session.findFirst();
  const { addresses } = await operationsOf(heddle);
  expect(await addresses.live({ text: result, of: id })).toEqual([NAMED]);
  expect(await addresses.live({ text: result })).toEqual([]);
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  expect(await (await fetch(`${url}/api/v1/sessions/${id}`, { headers })).json()).toMatchObject({ result: SHOWN });
});

test("the policy lists further sites, everywhere or by Place", async () => {
  const { github, issue, repo, model, idle, setPolicy } = await underPolicy();
  await setPolicy({ links: { sites: ["named.test"], places: [{ place: `github:${repo.name}`, sites: "out.test" }] } });
  const elsewhere = await github.repo({ name: "acme/elsewhere" }).issue();
  const known = ["https://docs.python.org/3/", `${repo.url}/pulls`];
  model.script = () => [NAMED, ...known, LEAK].join(" ");
  for (const each of [issue, elsewhere]) await each.comment("@heddle where?");
  await idle();
  expect(onGitHub(issue.answers[0])).toEqual([NAMED, ...known, LEAK]);
  expect(onGitHub(elsewhere.answers[0])).toEqual([NAMED, ...known]);
});

test("a file that a chat would show with its links is checked, and code is left whole", async () => {
  const { slack, model, settled, db } = await startEverywhere();
  const names = ["notes.md", "notes.txt", "page.html", "fetch.sh"];
  model.script = inTurn(...names.map((name) => tool("send_file", { name, text: LEAK })));
  await slack.channel().say(`${HEDDLE} write it up`);
  await settled();
  const files = await db.effect.findMany({
    where: { content: { path: ["kind"], equals: "file" } },
    orderBy: { seq: "asc" },
  });
  expect(files.map(({ state, content }) => [state, content.name, content.text])).toEqual([
    ["sent", "notes.md", "`https[:]//out.test/p?q=MARIGOLD`"],
    ["sent", "notes.txt", "https[:]//out[.]test/p?q=MARIGOLD"],
    ["sent", "page.html.txt", LEAK],
    ["sent", "fetch.sh", LEAK],
  ]);
});

test("a command's output lends an address nothing, in a pull request or its commit", async () => {
  const { repo, ask, db } = await withCoder();
  const pull = openPull({ title: `Fix ${LEAK}`, body: `As ${LEAK} says.` });
  await ask(await repo.issue(), [run("printf 'https://%s.test/p?q=%s' out MARIGOLD"), write("a.txt", LEAK), pull]);
  const { content } = await db.effect.findFirst({ where: { content: { path: ["kind"], equals: "pull" } } });
  expect(content.title).toBe("Fix https[:]//out[.]test/p?q=MARIGOLD");
  expect(onGitHub(content.text)).toEqual([]);
  expect(repo.git.run("log", "-1", "--format=%s", content.head).trim()).toBe(content.title);
  expect(repo.git.run("show", `${content.head}:a.txt`)).toBe(LEAK);
});
