import { expect, test } from "vitest";
import { personOf } from "../../core/people/accounts.ts";
import { replay } from "../../core/policy/replay.ts";
import { inviteAdmin } from "../../features/accounts/pairing.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { commandOf } from "../support/api.ts";
import { codeIn, startEverywhere } from "../support/chats.ts";
import { eventually } from "../support/heddle.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { GRACE } from "../support/telegram/chat.ts";

await ensureBuild();

test("a stranger gets one code and no model call, until an admin lets them in", async () => {
  const { telegram, slack, model, db, services, settled } = await startEverywhere();
  const [grace, ada] = [telegram.dm(GRACE), telegram.dm()];
  grace.say("/start");
  grace.say("what do you know?");
  await settled();
  expect(grace.answers).toHaveLength(1);
  const code = codeIn(grace.answers[0]);

  grace.say(`pair ${code}`);
  grace.say(`/start ${code}`);
  await slack.dm().say(`pair ${code}`);
  await settled();
  expect(slack.dm().answers).toEqual(["Only an admin can let people in or out."]);
  expect(await db.account.count()).toBe(0);

  telegram.group().say(`/start ${await inviteAdmin(db, "cli:test")}`, { by: GRACE });
  await settled();
  expect([await db.account.count(), await db.code.count({ where: { kind: "admin" } })]).toEqual([0, 0]);

  ada.say("pair list");
  ada.say(`pair ${code.toLowerCase()}`);
  ada.say(`pair ${code}`);
  await eventually(() => ada.answers).toEqual([
    expect.stringContaining("telegram:1002 (named Grace): waiting"),
    expect.stringContaining("Let in telegram:1002 (named Grace)"),
    expect.stringContaining("wrong, used"),
  ]);
  expect(model.calls).toEqual([]);
  grace.say("hello", { replyTo: grace.posted[0] });
  await eventually(() => grace.answers.slice(-2)).toEqual([expect.stringContaining("let you in"), "An answer."]);

  ada.say("unpair telegram:1002");
  await eventually(() => ada.answers.at(-1)).toContain("no longer paired");
  grace.say("still there?");
  await settled();
  expect(model.calls).toHaveLength(1);
  const stored = await db.event.findMany({ select: { text: true, details: true } });
  expect(JSON.stringify([model.calls, stored, await db.code.findMany()]).toUpperCase()).not.toContain(code);
  expect(await replay(db, services.live.policy, { limit: 100 })).toMatchObject({ changed: 0 });
  const audited = await db.$queryRaw`
    SELECT entry FROM (SELECT entry FROM "UnsealedAudit" UNION ALL SELECT record FROM "AuditEntry") AS audit
    WHERE entry->>'action' = 'pairing'`;
  expect(audited.map(({ entry }) => entry.outcome)).toEqual(
    expect.arrayContaining(["code given", "trusted", "revoked"]),
  );
});

test("heddle pair makes its link's first opener an admin, and accepts, lists and revokes", async () => {
  const { telegram, db, env, settled } = await startEverywhere({}, { HEDDLE_ADMINS: "" });
  const heddle = commandOf(env);
  async function pair(...args) {
    const { code, out, err } = await heddle(["pair", ...args]);
    expect(code, err).toBe(0);
    return out;
  }
  const [ada, grace] = [telegram.dm(), telegram.dm(GRACE)];

  const [, start] = (await pair()).match(/https:\/\/t\.me\/heddle_bot\?start=(\S+)/);
  ada.say(`/start ${start}`);
  await eventually(() => ada.answers).toEqual([expect.stringContaining("now an admin")]);
  grace.say(`/start ${start}`);
  grace.say("hello");
  await settled();
  expect(grace.answers[0]).toContain("used or expired");

  expect(await pair(codeIn(grace.answers[1]))).toBe('Let in telegram:1002, named "Grace".\n');
  await eventually(() => grace.answers.at(-1)).toContain("let you in");
  await db.runner.create({ data: { name: "hers", hash: "a", owner: "telegram:1002" } });
  await pair("--revoke", "telegram:1002");
  expect(await db.runner.findUnique({ where: { name: "hers" } })).toMatchObject({ hash: null });
  expect(await pair("--list")).toMatch(/^ACCOUNT.*\ntelegram:1001 +admin +Ada Lovelace\n$/);
});

test("a link needs each account to name the other, so a code that is read or repeated takes over nothing", async () => {
  const { github, slack, model, db, settled } = await startEverywhere();
  const issue = await github.repo().issue();
  const dm = slack.dm("grace");
  const accounts = async () => (await personOf(db, "slack:u0grace")).accounts;
  const inDm = (text) => dm.say(text, { by: "grace" }).then(settled);
  const onGitHub = (text, by) => issue.comment(`@heddle ${text}`, { by }).then(settled);
  const newCode = () => inDm("link").then(() => codeIn(dm.answers.at(-1)));

  // An admin is talked into saying someone else's code.
  await onGitHub(`link ${await newCode()}`, "ada");
  expect(issue.answers.at(-1)).toMatch(/Are you `slack:u0grace`.*do nothing/s);
  await inDm("link github:ada");
  expect(dm.answers.at(-1)).toContain("No such link");

  // A reader gets in first.
  const read = await newCode();
  await onGitHub(`link ${read}`, "mallory");
  await onGitHub("link slack:u0grace", "mallory");
  await onGitHub("link slack:u0grace", "mallory");
  expect(dm.answers.at(-1)).toContain("github:mallory");
  await onGitHub(`link ${read}`, "grace");
  expect(issue.answers.at(-1)).toContain("used");

  const late = await newCode();
  await db.code.updateMany({ data: { expiresAt: new Date() } });
  await onGitHub(`link ${late}`, "grace");
  expect(issue.answers.at(-1)).toContain("expired");
  expect(await accounts()).toEqual(["slack:u0grace"]);

  await onGitHub(`link ${await newCode()}`, "grace");
  await onGitHub("link slack:u0grace", "grace");
  await dm.press("That is me", { by: "grace" }).then(settled);
  expect(await accounts()).toEqual(["slack:u0grace", "github:grace"]);

  await inDm("unlink");
  expect(await accounts()).toEqual(["slack:u0grace"]);
  expect((await personOf(db, "github:grace")).id).toBe("github:grace");

  const general = slack.channel();
  await general.say(`${HEDDLE} link`).then(settled);
  expect(general.answers).toEqual(["That is private, so say it to me in a DM."]);
  expect(model.calls).toEqual([]);
});
