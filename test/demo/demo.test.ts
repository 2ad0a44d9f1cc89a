import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../core/package-path.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { until } from "../support/heddle.ts";
import { startModel, tool } from "../support/model.ts";
import { createFolder, descendantsOf, isolated, survivorsOf } from "../support/product.ts";

const PATIENCE_MS = 240_000;

await ensureBuild();

function startDemo(cwd, env, ...flags) {
  const args = [packagePath("dist/apps/bot/main.js"), "demo", "--no-open", ...flags];
  const child = spawn(process.execPath, args, { cwd, env: { ...isolated(cwd), ...env } });
  const exited = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const stop = () => (child.kill("SIGINT"), exited);
  onTestFinished(() => stop().then(() => {}));
  /** Less its wrapping. */
  const said = () => output.replace(/\s+(?:│ )?/g, " ");
  async function says(words) {
    const isOver = () => said().includes(words) || child.exitCode !== null;
    await until(isOver, PATIENCE_MS / 2).catch(() => {});
    expect(said()).toContain(words);
  }
  const posted = async (pattern) => (await fetch(said().match(pattern)[0])).text();
  return { pid: child.pid, stop, said, says, posted, type: (line) => child.stdin.write(`${line}\n`) };
}

test("plays the day, talks, and leaves nothing behind or touched", { timeout: PATIENCE_MS }, async () => {
  let visits = 0;
  const own = createServer((socket) => void (visits++, socket.destroy())).listen(0, "127.0.0.1");
  onTestFinished(() => void own.close());
  await once(own, "listening");
  const { port } = own.address();
  const address = `127.0.0.1:${port}`;
  const cwd = createFolder();
  writeFileSync(
    join(cwd, ".env"),
    `REDIS_URL=redis://${address}\nTELEGRAM_BOT_TOKEN=1:own\nTELEGRAM_API_URL=http://${address}\n`,
  );
  const demo = startDemo(cwd, {
    PORT: String(port),
    DATABASE_URL: `postgresql://${address}/own`,
    SLACK_APP_TOKEN: "xapp-own",
    SLACK_API_URL: `http://${address}`,
    GITHUB_API_URL: `http://${address}`,
    OPENAI_API_KEY: "a-key-for-other-programs",
    OPENAI_BASE_URL: `http://${address}`,
  });

  await demo.says("Your turn.");
  for (const words of [
    "The model is scripted",
    "Heddle: A retry can charge the customer twice (high) at src/charge.ts:5",
    "✓ Read the issue → Finding the slow step",
    "I have left the tests alone",
    "That appeared as it was written",
    "I remember is: “Releases freeze on Wednesdays at noon.”",
    "Watchdog: Nudged it, then stopped it.",
    "5. An Approval waits for you",
  ])
    expect(demo.said()).toContain(words);
  expect(await demo.posted(/http\S+pull\/3/)).toContain("<strong>The card number is written to the log</strong>");

  // The links that were printed, and the wait for the Approval, must outlast the server.
  process.kill(descendantsOf(demo.pid).find(({ command }) => command.includes("server.js")).pid, "SIGKILL");
  demo.type("remember that the wifi is called Loom");
  await demo.says("I will remember that.");
  demo.type("wifi name, please");
  await demo.says("I remember is: “The wifi is called Loom”");
  demo.type("What is the meaning of life?");
  await demo.says("Heddle: (Scripted model) I follow a script");
  demo.type("approve");
  await demo.says("issue #2 is closed Heddle: (Scripted model) Closed as a duplicate");

  const [folder] = demo.said().match(/\/tmp\/heddle-demo-\w+/);
  const processes = descendantsOf(demo.pid);
  expect(existsSync(folder)).toBe(true);
  expect(await demo.stop()).toEqual([0, null]);
  expect(existsSync(folder)).toBe(false);
  await expect.poll(() => survivorsOf(processes)).toEqual([]);
  expect(readdirSync(cwd)).toEqual([".env"]);
  expect(visits).toBe(0);
});

test("gives all but the loop to a model that is named, and tells what that did", { timeout: PATIENCE_MS }, async () => {
  const model = await startModel();
  model.script = ({ tools, called, last }) => {
    if (!tools.includes("submit_review")) return "An answer of my own.";
    // This one needs a clone.
    if (called.length === 0) return tool("search_code", { pattern: "idempotency" });
    return tool("submit_review", { summary: `Seen in ${last.match(/src\/\w+/)}.`, findings: [] });
  };
  const demo = startDemo(createFolder(), model.env);

  await demo.says("Your turn.");
  for (const words of [
    "The model is test-fast and test-strong, from your settings, and its calls may cost money",
    "Seen in src/gateway.",
    "Watchdog: Nudged it, then stopped it.",
    "duplicate of #1. Heddle: An answer of my own.",
  ])
    expect(demo.said()).toContain(words);
  expect(demo.said()).not.toContain("(Scripted model)");
  expect(model.calls[0].headers.authorization).toBe(`Bearer ${model.env.OPENAI_API_KEY}`);
  expect(model.calls.filter(({ called }) => called.includes("list_checks"))).toEqual([]);
});
