import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { verifyAudit } from "../../../core/audit/verify.ts";
import { getPolicyVersion } from "../../../core/policy/versions.ts";
import { savePolicy } from "../../../core/rights/save-policy.ts";
import { acting, underPolicy } from "../../support/authority.ts";
import { eventually, startHeddle } from "../../support/heddle.ts";
import { tool } from "../../support/model.ts";
import { go, openConsole } from "../browser.ts";

const button = (within, name) => within.getByRole("button", { name, exact: true });

test("an Approval appears with its exact content, and approving it carries it out", async () => {
  const heddle = await underPolicy({ grants: [{ tools: "open_issue", do: "approve" }] });
  const page = await openConsole(heddle, "/approvals");
  await page.getByText("Nothing waits for a decision").waitFor();
  heddle.model.script = acting(
    tool("open_issue", { title: "Flaky <b>test</b>", body: "**Twice** today.", confidence: 1 }),
  );
  await heddle.issue.comment("@heddle file it", { by: "grace" });
  const { shown } = await heddle.approval();
  expect(shown).toContain("Flaky <b>test</b>");
  expect(await page.locator("pre").textContent()).toBe(shown);

  await button(page, "Approve").click();
  await eventually(() => heddle.github.count(/POST .*\/issues$/)).toBe(1);
  await page.getByText("Nothing waits for a decision").waitFor();
  await page.getByLabel("Show").selectOption("Decided Approvals");
  await page.getByText("Decided by github:ada.").waitFor();
  await page.getByText("carried out").waitFor();
});

test("a policy is edited, replayed, saved through a conflict and rolled back", async () => {
  const heddle = await startHeddle();
  const { services, db } = heddle;
  heddle.model.script = () => "Yes.";
  await (await heddle.github.repo().issue()).comment("@heddle is the deploy done?");
  await heddle.idle();
  const shipped = (await getPolicyVersion(db)).source;
  const page = await openConsole(heddle, "/policies");

  await button(page, "Add a rule").click();
  await page.getByLabel("Name").fill("no-deploys");
  await page.getByRole("combobox", { name: "With these words" }).fill("deploy");
  await button(page, "Put in the draft").click();
  await page.getByText("Ignore it, when text is deploy.").waitFor();
  await page.getByLabel("Findings in one review").fill("7");
  await page.getByText("+  max_findings: 7").waitFor();
  await button(page, "Replay").click();
  await page.getByText("1 of 2 Events would have gone differently.").waitFor();
  await page.getByRole("link", { name: "is the deploy done?" }).waitFor();

  await page.getByText("YAML", { exact: true }).click();
  await page.getByLabel("The policy").press("ControlOrMeta+End");
  await page.keyboard.insertText("shadw: true");
  await page.getByText('Did you mean "shadow"?').waitFor();
  await page.locator(".cm-lintRange-error").first().waitFor();
  expect(await button(page, "Save as version 1").isDisabled()).toBe(true);
  await page.keyboard.press("Shift+Home");
  await page.keyboard.insertText("# Mine.");

  const theirs = shipped.replace("name: automatic-review", "name: review-all");
  await savePolicy(services, { source: theirs, author: "github:grace", base: 0 });
  await button(page, "Save as version 1").click();
  await page.getByText("github:grace saved version 1 while you were editing").waitFor();
  expect((await getPolicyVersion(db)).source).toBe(theirs);
  await go(page, "/policies");
  await button(page, "Keep both").click();
  await page.getByLabel("Note for the history").fill("Hush");
  await button(page, "Save as version 2").click();
  await page.getByRole("heading", { name: "No changes" }).waitFor();
  const saved = await getPolicyVersion(db);
  expect(saved).toMatchObject({ version: 2, author: "github:ada", note: "Hush" });
  expect(saved.source).toMatch(/^# The first rule.*no-deploys.*review-all.*max_findings: 7\n# Mine\.$/s);

  await page.getByRole("link", { name: "History" }).click();
  await page.getByRole("link", { name: "Version 1" }).click();
  await page.getByText("-  - name: no-deploys").waitFor();
  await button(page, "Roll back to version 1").click();
  await button(page.getByRole("dialog"), "Roll back to version 1").click();
  await page.getByRole("heading", { name: "What version 3 changed" }).waitFor();
  expect((await getPolicyVersion(db)).source).toBe(theirs);
});

test("a dialog keeps what was typed through a conflict, a token shows once, a card drags and begins, and the log downloads", async () => {
  const { setPolicy, ...heddle } = await underPolicy();
  const page = await openConsole(heddle, "/settings/budgets");
  const dialog = page.getByRole("dialog");
  await button(page, "Edit the budget for everything").click();
  await page.getByLabel("Dollars a day").fill("12.50");
  const price = { input: 1, output: 1 };
  const prices = { [heddle.env.HEDDLE_FAST_MODEL]: price, [heddle.env.HEDDLE_STRONG_MODEL]: price };
  await setPolicy({ budgets: { total: { day: { tokens: 9 } } }, models: { prices } });
  await button(dialog, "Save").click();
  await page.getByText("This was changed meanwhile").waitFor();
  await page.getByText("0% of 9 tokens").waitFor();
  await button(dialog, "Replace their version").click();
  await page.getByText("0% of $12.50 or 9 tokens").waitFor();

  await go(page, "/settings/tokens");
  await button(page, "New token").click();
  await page.getByLabel("Name").fill("ci");
  await button(dialog, "Create").click();
  const token = await page.getByText(/^hdl_/).textContent();
  await button(page, "I have kept it").click();
  await page.getByText("Acts as api:ci").waitFor();
  await eventually(() => page.content()).not.toContain(token);

  await go(page, "/tasks");
  await button(page, "Add a task").click();
  await page.getByLabel("What is to be done").fill("Rotate the keys");
  await dialog.getByLabel("Repository or chat").selectOption("acme/api");
  await button(dialog, "Add").click();
  const lane = (name) => page.getByRole("region", { name });
  await lane("To do").getByRole("article").dragTo(lane("Urgent"));
  async function choose(from, name) {
    await button(lane(from), "Move or edit: Rotate the keys").click();
    await page.getByRole("menuitem", { name }).click();
  }
  // The budget that was set above would end its Session at once.
  await setPolicy({});
  heddle.model.script = () => tool("ask", { question: "Which keys?" });
  await choose("Urgent", "Have Heddle do it");
  await page.getByLabel("Issue or pull request").fill(String(heddle.issue.number));
  await button(dialog, "Begin").click();
  await eventually(() => heddle.issue.answers.join()).toContain("Which keys?");
  await choose("Under way", "Drop");
  await button(dialog, "Stop and close").click();
  await lane("Closed").getByText("dropped").waitFor();

  await go(page, "/settings/audit");
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Export" }).click()]);
  expect(await verifyAudit(readFileSync(await file.path(), "utf8").split("\n"))).toMatchObject({ ok: true });
});
