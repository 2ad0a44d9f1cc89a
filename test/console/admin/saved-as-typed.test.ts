import { expect, test } from "vitest";
import { getPolicyVersion, presetSource } from "../../../core/policy/versions.ts";
import { underPolicy } from "../../support/authority.ts";
import { startEverywhere } from "../../support/chats.ts";
import { until } from "../../support/heddle.ts";
import { GRACE } from "../../support/telegram/chat.ts";
import { operationsOf } from "../operations.ts";

const prices = { "test-fast": { input: 1, output: 2 } };

test("no save, preset or rollback drops admins or prices unasked, or locks its author out", async () => {
  const own = { trust: { admins: ["github:grace"] }, models: { prices }, mcp: { tracker: { tools: ["get_*"] } } };
  const heddle = await underPolicy(own);
  const { live } = heddle.services;
  const [ada, grace] = [await operationsOf(heddle), await operationsOf(heddle, "github:grace")];
  const source = presetSource("company");

  await expect(ada.policy.save({ source })).rejects.toThrow(/drop the admins github:grace.*prices of test-fast/s);
  await grace.policy.takePreset({ name: "just-me" });
  expect(live.policy).toMatchObject({ ...own, trust: { members: false, ...own.trust } });
  expect((await grace.setup.get()).policy.preset).toBe("just-me");
  await grace.setup.choose({ preset: "company", base: 2 });
  expect(live.policy).toMatchObject({ ...own, trust: { members: true, ...own.trust }, spaces: { company: [{}, {}] } });

  expect(await grace.policy.rollBack({ version: 0 })).toMatchObject({ isExact: false });
  expect([live.policy.trust.admins, live.policy.models.prices, live.policy.spaces]).toEqual([
    ["github:grace"],
    prices,
    {},
  ]);
  await expect(grace.policy.rollBack({ version: 0, exact: true })).rejects.toThrow("lock you out");
  await expect(grace.setup.choose({ admins: "linus", base: 4 })).rejects.toThrow("lock you out");

  await ada.policy.save({ source: `${source}trust: { admins: [] }\nmodels: { prices: {} }\n` });
  await ada.policy.rollBack({ version: 1 });
  expect([live.policy.trust.admins, live.policy.models.prices]).toEqual([[], prices]);
  await ada.policy.rollBack({ version: 0, exact: true });
  expect((await getPolicyVersion(heddle.db)).source).toBe((await getPolicyVersion(heddle.db, 0)).source);

  await expect(ada.setup.choose({ preset: "just-me", base: 3 })).rejects.toThrow("changed what a preset replaces");
  const changes = [{ path: ["mcp", "tracker", "tools"], value: ["*", "get_*"] }];
  await expect(ada.policy.change({ changes, base: live.policyVersion })).rejects.toThrow("restrict nothing");
});

test("a level goes only to an account that is known or verified, and is told by name", async () => {
  const heddle = await startEverywhere();
  const { people } = await operationsOf(heddle);
  const give = (account) => people.setLevel({ account, level: "operator" });
  const chat = heddle.telegram.dm(GRACE);
  chat.say("hello");
  await until(() => chat.answers[0]);
  await heddle.github.repo().issue();
  await heddle.idle();
  heddle.github.vacant.add("nobdy");

  await expect(give("U0ADA")).rejects.toThrow("write github:u0ada or slack:u0ada");
  await expect(give("1001")).rejects.toThrow("telegram:1001");
  await expect(give("Grace")).rejects.toThrow(/Say which account you mean: telegram:1002 for Grace/);
  await expect(give("github:nobdy")).rejects.toThrow("There is no account github:nobdy");
  await expect(give("telegram:1003")).rejects.toThrow("does not know telegram:1003");
  expect(await heddle.db.levelGrant.count()).toBe(0);
  expect((await people.list()).known).toContainEqual({ actor: "telegram:1002", name: expect.stringMatching(/^Grace/) });
  expect(await give("telegram:1002")).toMatch(/^Grace.* \(telegram:1002\) is now an operator/);
  expect(await give("linus")).toBe("github:linus is now an operator.");
});

test("a Role calls only Roles that there are, and those stay", async () => {
  const { roles } = await operationsOf(await underPolicy());
  const role = (name, children) => ({
    name,
    source: `---\nname: ${name}\ndescription: Helps.\nmetadata:\n  may-call: ${children}\n---\nHelp.\n`,
  });
  await expect(roles.save(role("lead", "nosuchrole"))).rejects.toThrow('there is no Role "nosuchrole"');
  await roles.save(role("aide", "aide"));
  await roles.save(role("lead", "aide coder"));
  await expect(roles.reset({ name: "aide" })).rejects.toThrow("lead may call aide");
});
