import { expect, test } from "vitest";
import { personOf } from "../../core/people/accounts.ts";
import { CLIENT, serveSite } from "../console/github-site.ts";
import { codeIn, startEverywhere } from "../support/chats.ts";
import { findFreePort } from "../support/free-port.ts";
import { delegating } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { buttonsOf } from "../support/slack/blocks.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { GRACE } from "../support/telegram/chat.ts";

/** Keeps its cookie and follows redirects. */
function browser() {
  let cookie = "";
  async function visit(url, init = {}) {
    const response = await fetch(url, { redirect: "manual", ...init, headers: { cookie, ...init.headers } });
    cookie = response.headers.get("set-cookie")?.split(";")[0] ?? cookie;
    return response.headers.has("location") ? visit(response.headers.get("location")) : response.text();
  }
  return {
    open: visit,
    agree: (url, origin = new URL(url).origin) => visit(url, { method: "POST", headers: { origin } }),
  };
}

/** Grace, who may write to the repository, asks in Slack for a label, and is refused. */
async function refused({ hasPage = true } = {}) {
  const PORT = String(await findFreePort());
  const settings = hasPage ? { ...CLIENT, PORT, HEDDLE_PUBLIC_URL: `http://127.0.0.1:${PORT}` } : {};
  const heddle = await startEverywhere({}, settings);
  const { github, slack, model, db, settled } = heddle;
  const site = Object.assign(serveSite(github), { login: "grace" });
  const repo = github.repo();
  const issue = await repo.issue({ by: "grace" });
  const label = tool("label_issue", { repo: "acme/api", number: 1, add: ["bug"], confidence: 1 });
  model.script = delegating(({ called, last }) =>
    called.length === 0 || last.includes("has now linked") ? label : `Told: ${last}`,
  );
  const [general, dm] = [slack.channel(), slack.dm("grace")];
  await general.say(`${HEDDLE} label acme/api#1 as a bug`, { by: "grace" });
  await settled();
  const press = (name, where = dm) => where.press(name, { by: "grace" }).then(settled);
  const accounts = async () => (await personOf(db, "slack:u0grace")).accounts.join();
  const url = buttonsOf(dm.posted[0])[0]?.url;
  return { ...heddle, site, repo, issue, general, dm, press, accounts, url };
}

test("a refusal brings a button in private, one click on its page links, and the request goes on by itself", async () => {
  const { github, issue, general, dm, url, press, accounts, settled } = await refused();
  expect(general.answers).toEqual([expect.stringMatching(/way to link your GitHub account in a DM/)]);
  expect(JSON.stringify(general.posted)).not.toContain("HDL-");
  const hers = browser();
  await press("Link GitHub");
  expect(await hers.open(url)).toContain("Are you “grace” on Slack?");
  expect(await hers.agree(url)).toContain("Linked with github:grace");
  await settled();
  expect(await accounts()).toBe("slack:u0grace,github:grace");
  expect(dm.answers).toEqual([
    expect.stringContaining("I will go on by myself"),
    expect.stringContaining("Linked with"),
  ]);

  await press("Approve", general);
  expect(issue.labels).toEqual(["bug"]);
  expect(await hers.agree(url)).toContain("used or has expired");
  await settled();
  expect(github.count(/POST .*labels$/)).toBe(1);
});

test.each([
  ["she has not pressed it", false],
  ["she has pressed it, and so opened it too", true],
])("someone who is sent the link binds nothing when %s", async (_, hasPressed) => {
  const { site, dm, url, press, accounts, settled } = await refused();
  const other = browser();
  await other.open(url);
  if (hasPressed) await press("Link GitHub").then(() => browser().open(url));
  site.login = "mallory";
  expect(await other.agree(url)).toContain("One tap is left");
  await settled();
  expect(dm.answers.at(-1)).toMatch(/Are you github:mallory\?.*do nothing/s);
  expect(await accounts()).toBe("slack:u0grace");
});

test("nobody is linked without agreeing on the page", async () => {
  const { github, url, press, accounts } = await refused();
  const { origin } = new URL(url);
  const hers = browser();
  await press("Link GitHub");
  expect(await hers.agree(url)).toContain("Nothing was linked");
  await hers.open(url);
  expect(await hers.agree(url, "https://elsewhere.example")).toContain("Nothing was linked");
  expect(await hers.open(`${origin}/api/auth/callback/github?code=granted&state=link.made-up`)).toContain(
    "Nothing was linked",
  );
  expect(await hers.open(`${origin}/link/HDL-AAAA-AAAA-AAAA`)).toContain("used or has expired");
  expect(await accounts()).toBe("slack:u0grace");
  expect(github.count(/access_token$/)).toBe(0);
  expect((await fetch(url)).headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
});

test("with no public address, one comment and one tap link, and a refused command goes on too", async () => {
  const { model, db, repo, issue, general, dm, press, accounts, settled } = await refused({ hasPage: false });
  const pull = await repo.pull({ by: "grace" });
  await general.say(`${HEDDLE} review acme/api#${pull.number}`, { by: "grace" });
  await settled();
  expect(general.answers.at(-1)).toContain("I have sent you the way to link your GitHub account in a DM");
  const [stale, comment] = dm.answers.map((text) => /@heddle link .* all my access/.exec(text)[0]);
  await issue.comment(stale, { by: "grace" }).then(settled);
  expect(issue.answers.at(-1)).toContain("wrong, used, expired");
  await issue.comment(comment, { by: "grace" }).then(settled);
  expect(await accounts()).toBe("slack:u0grace");
  await press("That is me");
  expect(general.answers.filter((text) => text.startsWith("Reviewing"))).toHaveLength(1);
  expect(await db.approval.count({ where: { tool: "label_issue" } })).toBe(1);
  expect(model.calls.filter(({ tools }) => tools.includes("start_session"))).toHaveLength(1);
});

test("on Telegram it is a link and a tap, and a private repository is then read in the DM", async () => {
  const { github, telegram, model, db, url: slacks, settled } = await refused();
  await db.account.create({ data: { actor: "telegram:1002", personId: "telegram:1002", trust: "trusted" } });
  github.repo({ name: "acme/pay", visibility: "private", labels: { urgent: null } });
  const read = tool("list_labels", { repo: "acme/pay" });
  model.script = delegating(({ called, last }) =>
    called.length === 0 || last.includes("has now linked") ? read : `Told: ${last}`,
  );
  const dm = telegram.dm(GRACE);
  dm.say("which labels has acme/pay?");
  await settled();
  const url = slacks.replace(codeIn(slacks), codeIn(dm.posted[0].args.text));
  expect(dm.answers[0]).toContain(`Link GitHub: ${url}`);
  const hers = browser();
  expect(await hers.open(url)).toContain("on Telegram?");
  expect(await hers.agree(url)).toContain("whether you are github:grace");
  await settled();
  dm.press(dm.posted.at(-1), "That is me");
  await settled();
  expect(dm.answers.at(-1)).toBe("Told: urgent");
});
