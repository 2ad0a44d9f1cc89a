import { expect, test } from "vitest";
import { codeIn, settle } from "../support/chats.ts";
import { GRACE } from "../support/discord/chat.ts";
import { startDiscord } from "../support/discord/index.ts";
import { eventually } from "../support/heddle.ts";
import { ADA, startMail } from "../support/mail/index.ts";
import { tool } from "../support/model.ts";
import { openPull, withCoder, write } from "../support/runner.ts";

test("a task is begun by mail, steered from Discord, and ends in a pull request", { timeout: 600_000 }, async () => {
  const [mail, discord] = await Promise.all([startMail(), startDiscord()]);
  const admins = { HEDDLE_ADMINS: `email:${ADA},discord:${GRACE.id}` };
  const heddle = await withCoder({}, {}, { ...mail.env, ...discord.env, ...admins });
  const { repo, coder, model, db } = heddle;
  const settled = () => settle(heddle, mail, discord);
  const mails = async () => (await mail.inbox(ADA)).map(({ text }) => text).join("\n");
  const dm = discord.dm();
  await discord.connected();

  // Ada links her Discord account to her address.
  dm.say("link");
  await settled();
  const linking = await mail.write({ subject: "Link", text: `link ${codeIn(dm.answers[0])}` });
  await eventually(mails).toContain("link discord:2002");
  await mail.write({ text: "link discord:2002", after: linking });
  await settled();
  dm.press("That is me");
  await settled();

  const task = { repo: "acme/api", title: "Round down", brief: "Totals should round down.", confidence: 1 };
  const next = ({ text }) => (text.includes("Globex") ? "Started." : tool("ask", { question: "To cents?" }));
  coder.steps.push(tool("start_coding", task), next, next);
  const asked = await mail.write({ subject: "Rounding", text: "Globex is furious about rounding. Fix it." });
  await eventually(mails).toContain("Totals should round down.");
  await mail.write({ text: "Approve", after: { ...asked, ...(await mail.inbox(ADA)).at(-1) } });
  await eventually(() => repo.items[1]?.answers).toContain("To cents?");
  await settled();

  const { id } = await db.session.findFirst({ where: { visibility: "public" } });
  coder.route = ({ called, messages }) =>
    called.length > 0 ? messages.at(-1).content : tool("feed_session", { session: id });
  discord.dm(GRACE).say("Make it dollars.");
  await eventually(() => discord.dm(GRACE).answers.join()).toContain("cannot read this Thread");

  coder.steps.push(write("round.txt", "cents\n"), openPull(), () => `It rounds down: ${repo.items[2].url}`);
  dm.say("About the rounding: to whole cents.");
  await eventually(() => dm.answers.at(-1)).toContain("It rounds down");
  await eventually(mails).toContain("It rounds down");
  expect(repo.git.run("show", `${repo.items[2].head.ref}:round.txt`)).toBe("cents\n");
  const { text } = model.calls.findLast(({ tools }) => tools.includes("open_pull_request"));
  expect(text).toMatch(/Totals should round down.*to whole cents/s);
  expect(text).not.toMatch(/Globex|dollars/);
  const routed = model.calls.findLast(({ tools }) => tools.includes("feed_session"));
  expect(routed.text, "the Router is shown the task").toMatch(new RegExp(`${id}.*round down`, "s"));
});
