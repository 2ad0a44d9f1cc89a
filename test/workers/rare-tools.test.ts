import { expect, test } from "vitest";
import { delegating, startHeddle } from "../support/heddle.ts";
import { tool } from "../support/model.ts";

async function play(...moves) {
  const { github, model, idle } = await startHeddle();
  model.script = delegating((call) => moves[call.called.length] ?? "Done.");
  await (await github.repo().issue()).comment("@heddle what is the coder told?");
  await idle();
  return model.calls.filter(({ tier }) => tier === "strong");
}

test("a rare tool is only named until it is loaded, and the list then grows at its end and stays so", async () => {
  const [first, loaded, last] = await play(
    tool("load_tools", { names: ["read_role", "read_file"] }),
    tool("read_role", { name: "coder" }),
  );
  expect(first.tools).not.toContain("read_role");
  expect(JSON.stringify(first.body.tools.at(-1))).toMatch(/load_tools.*read_role/);
  expect(loaded.tools).toEqual([...first.tools, "read_role"]);
  expect(last.body.tools).toEqual(loaded.body.tools);
  expect(last.last).toContain("name: coder");
});

test("a rare tool can be called by name, and is loaded only if its arguments were guessed wrong", async () => {
  const [first, right, wrong] = await play(tool("read_role", { name: "coder" }), tool("read_role", { role: "coder" }));
  expect(right.last).toContain("name: coder");
  expect(right.body.tools).toEqual(first.body.tools);
  expect(wrong.tools).toEqual([...first.tools, "read_role"]);
});

test("loading gives no tool that the Role lacks", async () => {
  const [first, refused, called] = await play(
    tool("load_tools", { names: ["push_changes"] }),
    tool("push_changes", { number: 1 }),
  );
  expect(refused.last).toMatch(/There is no tool "push_changes". You can load: .*read_role/);
  expect(called.last).toContain('There is no tool "push_changes"');
  expect(called.tools).toEqual(first.tools);
});
