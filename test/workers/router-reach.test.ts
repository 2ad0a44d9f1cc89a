import { expect, test } from "vitest";
import { packagePath } from "../../core/package-path.ts";
import { underPolicy } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, REQUESTS } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

const PLUGIN = { HEDDLE_PLUGINS: packagePath("examples/plugin/index.js") };
const NO_GITHUB = { APP_ID: "", PRIVATE_KEY: "", WEBHOOK_SECRET: "", GITHUB_API_URL: "" };
const sizeOf = ({ messages, body }) => JSON.stringify([messages, body.tools]).length;

test("the Router is told what is missing, with its fix", async () => {
  const { slack, model, settled } = await startEverywhere({ runners: { local: false } }, NO_GITHUB);
  await slack.channel().say(`${HEDDLE} run the tests`).then(settled);
  expect(model.calls[0].text).toMatch(
    /No repository is connected.*cannot be searched.*No code can be run.*runner add/s,
  );
});

test("it is told what more there is, and a stranger is promised none of it", async () => {
  const policy = { rules: [{ ...REQUESTS, strangers: true }] };
  const { issue, model, idle } = await underPolicy(policy, {}, { ...PLUGIN, SEARXNG_URL: "http://127.0.0.1:9" });
  await issue.comment("@heddle look it up").then(idle);
  await issue.comment("@heddle look it up", { by: "mallory" }).then(idle);
  const [trusted, stranger] = model.calls.map(({ last }) => last);
  expect(trusted).toMatch(/can also use: plugin_.*can search the web/s);
  expect(trusted).not.toMatch(/No repository|cannot be searched|No code can|not trusted/);
  expect(stranger).toContain("may only read and answer");
  expect(stranger).not.toMatch(/can also use|can search/);
});

test("with all its Roles, tools and notes, a quick answer's prompt is under 6,000 characters", async () => {
  const { repo, model, idle } = await underPolicy({ runners: { local: false } }, {}, PLUGIN);
  const pull = await repo.pull();
  model.script = (call) => (call.called.length > 0 ? "Kept." : tool("remember", { text: "The cache is in /var." }));
  await pull.comment("@heddle remember that the cache is in /var").then(idle);
  model.script = delegating(() => tool("ask", { question: "Which cache?" }));
  await pull.comment("@heddle look into the cache").then(idle);
  model.script = () => "In /var.";
  await pull.comment("@heddle where is the cache?").then(idle);
  const call = model.calls.at(-1);
  expect(call.tools).toEqual(expect.arrayContaining(["start_session", "feed_session", "stop_session", "forget"]));
  expect(sizeOf(call)).toBeLessThan(6000);
});
