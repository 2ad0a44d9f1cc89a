import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createProgram } from "../../apps/bot/commands/index.ts";
import { getWorkflow } from "../../features/workflows/workflows.ts";
import { startHeddle } from "../support/heddle.ts";
import { createFolder } from "../support/product.ts";

test("an admin replaces a workflow, gets the built-in one back, and counts the attempts", async () => {
  const { env, db } = await startHeddle();
  for (const name of ["DATABASE_URL", "HEDDLE_HOME"]) vi.stubEnv(name, env[name]);
  const log = vi.spyOn(console, "log").mockReturnValue();
  onTestFinished(() => {
    vi.unstubAllEnvs();
    log.mockRestore();
  });
  async function heddle(...words) {
    await (await createProgram(words[0])).parseAsync(words, { from: "user" });
    return log.mock.lastCall[0];
  }

  const path = join(createFolder(), "ours.yml");
  const { source } = await getWorkflow(db, "quick-fix");
  writeFileSync(path, source.replace("role: inspector", "role: coder"));
  await expect(heddle("workflow", "add", path)).rejects.toThrow(
    /ours.yml:\d+:11: .*another Role must give the verdict/,
  );
  writeFileSync(path, source.replace("name: review", "name: second-look"));
  await heddle("workflow", "add", path);
  expect(await heddle("workflow")).toMatch(/quick-fix +fix, second-look +pull_request/);
  await heddle("workflow", "remove", "quick-fix");
  expect(await heddle("workflow")).toMatch(/quick-fix +fix, review +pull_request +built in/);
  await expect(heddle("workflow", "remove", "quick-fix")).rejects.toThrow("came with Heddle");

  const attempt = (id, more?) => ({ id, key: id, placeId: "github:1", ...more });
  const then = new Date("2020-01-01");
  await db.attempt.createMany({ data: [attempt("new"), attempt("old", { createdAt: then, offeredAt: then })] });
  expect(await heddle("ahead")).toMatch(/MADE +OFFERED +TAKEN UP\nlast 30 days +1 +0 +0\never +2 +1 +0$/);
});
