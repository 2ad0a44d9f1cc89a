import { expect, test } from "vitest";
import { setPaused } from "../../../core/policy/pause.ts";
import { delegating, gate, startHeddle, until } from "../../support/heddle.ts";
import { tool } from "../../support/model.ts";
import { openConsole } from "../browser.ts";

test("a Thread's page shows the checklist while the work runs, and not while all is paused", async () => {
  const heddle = await startHeddle({ HEDDLE_STATUS_AFTER_SECONDS: "2" });
  const ending = gate();
  const list = { done: ["Reproduced the failure"], now: "Running the tests", next: ["Open a pull request"] };
  heddle.model.script = delegating(({ called }) =>
    called.length > 0 ? ending.opened.then(() => "It is mended.") : tool("show_progress", list),
  );
  await (await heddle.github.repo().issue()).comment("@heddle mend the build");
  const { threadId } = await until(() => heddle.db.session.findFirst());
  const page = await openConsole(heddle, `/threads/${threadId}`);
  const progress = page.getByRole("region", { name: "Progress" });
  await progress.getByText("Running the tests").waitFor();
  await setPaused(heddle.services.store, true, "github:ada");
  await page.reload();
  await page.getByText("Heddle is paused, and will answer").waitFor();
  expect(await progress.count()).toBe(0);
  await setPaused(heddle.services.store, false, "github:ada");
  await page.reload();
  ending.open();
  await page.getByText("It is mended.").first().waitFor();
  expect(await progress.count()).toBe(0);
});
