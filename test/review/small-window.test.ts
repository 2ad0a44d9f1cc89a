import { expect, test } from "vitest";
import { tool } from "../support/model.ts";
import { finding, isReading, judging, setUp, submitting } from "./setup.ts";

const code = (name, word) =>
  Array.from({ length: 30 }, (_, n) => `export const ${name}${n} = (given) => ${word}(given, ${n});\n`).join("");
const modules = (word) => Object.fromEntries(["a", "b", "c"].map((name) => [`${name}.ts`, code(name, word)]));
const GUIDE = `# Style\n\n${"- Keep to this rule of the house, which is one of many.\n".repeat(250)}`;
const BODY = "It is set off by an empty list, and then the caller gets nothing back. Check the length first. ".repeat(
  3,
);

/** As Ollama's and llama.cpp's tokenizers would count it, or a little more. */
const tokensOf = ({ body }) => JSON.stringify([body.messages, body.tools]).length / 3.2 + body.max_tokens;

test("in 8,000 tokens every changed line is read, a look-up fits, and each finding gets its second opinion", async () => {
  const { repo, model, idle } = await setUp(submitting(), {
    files: { ...modules("before"), "AGENTS.md": GUIDE },
    draft: true,
  });
  model.listed = ["test-fast", "test-strong"].map((id) => ({ id, owned_by: "vllm", max_model_len: 8000 }));
  const findings = Array.from({ length: 10 }, (_, n) => finding(3 * n + 1, `Fault ${n}`, { path: "a.ts", body: BODY }));
  const looked = [];
  model.script = (call) => {
    if (call.tools.length === 0) return "A summary.";
    if (call.called.length === 0) return tool("read_file", { path: "b.ts", from: 1, to: 20 });
    looked.push(call.last);
    const task = { ...call, last: call.messages[1].content };
    return judging({ "Fault 9": "refuted" }, submitting(...(isReading(call) ? findings.splice(0) : [])))(task);
  };
  const pull = await repo.pull({ changes: modules("after"), body: "Here is why. ".repeat(400) });
  await idle();

  expect(pull.summaries).toEqual([expect.not.stringMatching(/incomplete|Not reviewed|second opinion/i)]);
  expect(pull.summaries[0]).toContain("1 refuted on a second look");
  const tasks = model.calls.filter(({ tools }) => tools.length > 0).map(({ messages }) => messages[1].content);
  expect(new Set(tasks.join().match(/\+export const \w+ = \(given\) => after/g)).size).toBe(90);
  expect(new Set(tasks.join().match(/### Finding \d+/g)).size).toBe(10);
  for (const result of looked) expect(result.match(/export const b/g)).toHaveLength(20);
  expect(Math.max(...model.calls.map(tokensOf))).toBeLessThan(8000);
});
