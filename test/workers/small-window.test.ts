import { expect, test } from "vitest";
import { underPolicy } from "../support/authority.ts";
import { delegating, eventually, until } from "../support/heddle.ts";
import { http, tool } from "../support/model.ts";
import { openPull, run, startRunner, write } from "../support/runner.ts";

const FILES = Object.fromEntries(
  Array.from({ length: 12 }, (_, n) => [`f${n}.txt`, `contents of file ${n}, at some length\n`.repeat(90)]),
);

/** Fewer bytes to a token than any common tokeniser needs for such text. */
const tokensOf = ({ body }) => JSON.stringify([body.messages, body.tools]).length / 3.2;

/** Its server tells its window as vLLM does, and takes a prompt of any length without a word, as Ollama does. */
async function onModelOf(window, files = {}) {
  const heddle = await underPolicy({}, { files: { ...FILES, ...files } });
  heddle.model.listed = ["test-fast", "test-strong"].map((id) => ({ id, owned_by: "vllm", max_model_len: window }));
  const fullest = () => Math.max(...heddle.model.calls.map((call) => tokensOf(call) + call.body.max_tokens));
  return { ...heddle, fullest };
}

test("in 8,000 tokens the Router holds a long conversation, and says what it leaves out", async () => {
  const { issue, model, fullest } = await onModelOf(8000);
  model.script = () => `Answer ${model.calls.length}. ${"Some words of mine. ".repeat(40)}`;
  for (let n = 1; n <= 6; n++) {
    const text = `Question ${n}. ${"Some words of yours. ".repeat(n < 6 ? 100 : 360)}The end.`;
    await issue.comment(`@heddle ${text}`);
    await eventually(() => issue.answers).toHaveLength(n);
    expect(model.calls.at(-1).last).toContain(text);
  }
  expect(model.calls.at(-1).last).toMatch(/Earlier Events of \S+ are left out.*Answer 5\./s);
  expect(model.calls.filter(({ text }) => text.includes("Cut here"))).toEqual([]);
  expect(fullest()).toBeLessThan(8000);
});

test("in 8,000 tokens a Session loads its tools, and reads far more than that", async () => {
  const { issue, model, fullest } = await onModelOf(8000);
  const greedy = ["search_issues", "read_issue", "label_issue", "search_code", "read_file"];
  let step = 0;
  model.script = delegating(({ tools, last }) => {
    if (tools.length === 0) return "A summary. ".repeat(100);
    if (step++ === 0) return tool("load_tools", { names: greedy });
    expect(tools).toContain("read_file");
    if (step > 2) expect(last.split(`contents of file ${step - 3},`)).toHaveLength(91);
    return step < 14 ? tool("read_file", { path: `f${step - 2}.txt` }) : "Report.";
  });
  await issue.comment("@heddle the target branch is release-2");
  await eventually(() => issue.answers.at(-1)).toBe("Report.");
  expect(model.calls.at(-1).text).toMatch(/release-2.*Your work so far/s);
  expect(fullest()).toBeLessThan(8000);
});

/** What the model was last told, since its own last answer. */
const newsIn = ({ messages }) =>
  messages
    .slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
    .map(({ content }) => content)
    .join("\n");

const LONG = Array.from({ length: 900 }, (_, n) => `const line${n} = "some code of the usual length, and a bit";`).join(
  "\n",
);
const MANY = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`src/some/folder/module-${n}.js`, ""]));
const GUIDE = `# Guidance\n\n${"- Keep to this rule of the house, which is one of many.\n".repeat(250)}`;

test("in 8,000 tokens the coder reads, edits, tests and opens its pull request, and is told of each cut", async () => {
  const heddle = await onModelOf(8000, { ...MANY, "long.js": LONG, "AGENTS.md": GUIDE });
  const { repo, model, db, fullest } = heddle;
  await startRunner(heddle);
  const issue = await repo.issue({ body: `It fails. ${"Here is more of the story. ".repeat(400)}` });
  const steps = [
    ...Object.keys(FILES)
      .slice(0, 6)
      .map((path) => tool("view_file", { path })),
    tool("view_file", { path: "long.js" }),
    run("cat long.js"),
    tool("load_tools", { names: ["open_pull_request", "search_files", "open", "sync_branch", "push_changes"] }),
    tool("view_file", { path: "long.js" }),
    write("fix.txt", LONG.slice(0, 5500)),
    run("test -f fix.txt"),
    openPull(),
  ];
  const told = [];
  model.script = delegating((call) => {
    if (call.tools.length === 0) return "A summary. ".repeat(100);
    if (!call.text.includes("Your job is to make the change")) return "It stands.";
    told.push(newsIn(call));
    return steps.shift() ?? "Report.";
  }, "coder");
  await issue.comment("@heddle mend it, and leave the word pineapple out");
  await until(() => issue.answers.length > 0, 90_000);
  expect(issue.answers).toEqual([expect.stringContaining("Report.")]);
  expect(await db.effect.count({ where: { state: "sent", content: { path: ["kind"], equals: "pull" } } })).toBe(1);
  for (const n of [0, 5]) expect(told[n + 1].split(`contents of file ${n},`)).toHaveLength(91);
  // A page ends where the next begins, and has no hole.
  const [, next] = told[7].match(/from\W+(\d+)/);
  expect(told[7].match(/const line\d+/g)).toHaveLength(Number(next) - 1);
  expect(told[8]).toMatch(/characters are left out here.*line899/s);
  expect(model.calls[1].tools).toEqual(expect.arrayContaining(["view_file", "run_command", "edit_file"]));
  // With most tools loaded a page may lose its middle, and says so. The task never gives way to the model's own words.
  expect(told[10]).toMatch(/line0.*Call again with from/s);
  const tasks = model.calls
    .filter(({ tools }) => tools.includes("view_file"))
    .map(({ messages }) => messages[1].content);
  expect(new Set(tasks).size).toBe(1);
  expect(tasks[0]).toMatch(/### AGENTS.md.*more characters]/s);
  expect(model.calls.at(-1).text).toMatch(/pineapple.*Your work so far/s);
  expect(fullest()).toBeLessThan(8000);
});

test("work that cannot fit the server's window is not sent, and admins learn why", async () => {
  const { issue, model, db } = await onModelOf(1024);
  await issue.comment("@heddle hello");
  await eventually(() => issue.answers).toEqual([expect.stringContaining("too long for the model")]);
  expect(model.calls).toEqual([]);
  expect((await db.alert.findFirst()).evidence).toContain("the server gives test-fast 1024");
});

test("a server that tells no window, and cuts a prompt in silence, is reported", async () => {
  const { issue, model, db } = await underPolicy({});
  const usage = { prompt_tokens: 1024, completion_tokens: 2 };
  model.script = () => http(200, { choices: [{ message: { content: "Yes." }, finish_reason: "stop" }], usage });
  await issue.comment(`@heddle ${"Some words of yours. ".repeat(600)}`);
  await eventually(() => db.alert.findMany()).toMatchObject([
    {
      title: expect.stringContaining("cuts prompts"),
      evidence: expect.stringMatching(/read 1024.*FAST_CONTEXT_TOKENS/),
    },
  ]);
});
