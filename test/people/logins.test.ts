import { expect, test } from "vitest";
import { findVisitor } from "../../apps/bot/console/visitor.ts";
import { setLevel } from "../../core/rights/levels.ts";
import { rebind } from "../../core/rights/rebind.ts";
import { rollBackPolicy } from "../../core/rights/save-policy.ts";
import { createToken } from "../../core/rights/tokens.ts";
import { trustOf } from "../../core/rights/trust.ts";
import { bindUnseen } from "../../features/accounts/unseen.ts";
import { operationsOf } from "../console/operations.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { eventually, REQUESTS, startHeddle, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";

/** Nobody has write access, so all trust comes from a name. */
const BY_NAME_ALONE = { roles: { ada: "read", grace: "read" } };

async function setUp(policy = {}, repoOptions: object = BY_NAME_ALONE) {
  const heddle = await underPolicy(policy, repoOptions);
  const { repo, db, idle, model } = heddle;
  model.script = () => "Here.";
  /** The receipt of a mention under this login. */
  async function mention(by) {
    const issue = await repo.issue({ by, silent: true });
    await issue.comment("@heddle hello", { by });
    await idle();
    return db.event.findFirst({ where: { addressed: true }, orderBy: { seq: "desc" } });
  }
  const trustAs = async (by) => (await mention(by)).facts.trust;
  const alerts = () => db.alert.findMany({ where: { key: { startsWith: "login:" }, state: "open" } });
  return { ...heddle, mention, trustAs, alerts };
}

test("an admin's rights follow a rename, and whoever takes the old login is a stranger until it is rebound", async () => {
  const heddle = await setUp();
  const { github, mention, trustAs, alerts, model, services } = heddle;
  github.rename("ada", "lovelace");
  expect(await mention("Lovelace")).toMatchObject({ actor: "github:ada", facts: { trust: "admin" } });
  expect(await alerts()).toEqual([]);

  model.calls.length = 0;
  const { actor, rule } = await mention("ADA");
  expect([actor, rule, model.calls]).toEqual([`github:ada.${github.user("ada").id}`, "stranger", []]);
  expect(await alerts()).toMatchObject([
    { evidence: expect.stringMatching(/is now github:lovelace.*`heddle rebind github:ada`/) },
  ]);
  expect(await findVisitor(services, actor)).toBeUndefined();

  const { people } = await operationsOf(heddle);
  expect((await people.list()).mismatches).toMatchObject([{ login: "github:ada", ownerLogin: "github:lovelace" }]);
  await people.rebind({ account: "github:ada" });
  expect([await trustAs("ada"), await trustAs("lovelace"), await alerts()]).toEqual(["admin", "stranger", []]);
  await expect(rebind(services, "ada", "test")).rejects.toThrow("already stands for");
  await expect(rebind(services, "nobody", "test")).rejects.toThrow("No account has been seen");
});

test("the policy's lists and rules follow the account, under its old name or its new one", async () => {
  const rules = [{ name: "not-eve", when: { actor: "github:Eve" }, do: "ignore" }, REQUESTS];
  const policy = { rules, trust: { trusted: ["github:grace", "github:eve"], untrusted: ["github:mallory"] } };
  const { github, mention, trustAs, setPolicy } = await setUp(policy, { roles: { grace: "read", mallory: "write" } });
  for (const login of ["grace", "mallory", "eve"]) {
    await mention(login);
    github.rename(login, `${login}2`);
  }
  expect([await trustAs("grace2"), await trustAs("grace"), await trustAs("mallory2")]).toEqual([
    "trusted",
    "stranger",
    "stranger",
  ]);
  expect([(await mention("eve2")).rule, (await mention("eve")).rule]).toEqual(["not-eve", "stranger"]);

  await setPolicy({ trust: { admins: ["github:grace2"] } });
  expect(await trustAs("grace2")).toBe("admin");
});

test("a login is bound when it is first named, and a rollback does not bind it anew", async () => {
  const { github, mention, trustAs, setPolicy, services, alerts } = await setUp();
  await mention("bob");
  github.rename("bob", "robert");
  await mention("robert");
  await expect(setLevel(services, "bob", "operator", "test")).rejects.toThrow("has another login now");
  const { version } = await setPolicy({ trust: { admins: ["github:bob"] } });
  expect([await trustAs("robert"), await trustAs("bob"), await alerts()]).toEqual(["stranger", "admin", []]);

  await setPolicy({});
  github.rename("bob", "bobby");
  await mention("bob");
  await rollBackPolicy(services, version, "test", { exact: true });
  expect(await alerts()).toHaveLength(1);
  expect([await trustAs("bob"), await trustAs("bobby")]).toEqual(["stranger", "admin"]);
});

test("a named login that has never written is looked up, and one that nobody has goes to nobody", async () => {
  const { github, trustAs, setPolicy, services, alerts } = await setUp();
  github.vacant.add("gone");
  await setPolicy({ trust: { admins: ["github:quiet", "github:gone"] } });
  await bindUnseen(services);
  github.rename("quiet", "loud");
  expect([await trustAs("quiet"), await trustAs("gone"), await trustAs("loud")]).toEqual([
    "stranger",
    "stranger",
    "admin",
  ]);
  expect(await alerts()).toHaveLength(2);
});

test("a level, a link and a token stay with the account", async () => {
  const { github, mention, services, db, alerts } = await setUp();
  await mention("grace");
  await db.account.createMany({ data: ["github:grace", "slack:u0grace"].map((actor) => ({ actor, personId: "g" })) });
  github.rename("grace", "hopper");
  await mention("hopper");
  await setLevel(services, "@Hopper", "operator", "test");
  const token = await createToken(services, { name: "hers", scopes: ["chat"], person: "github:hopper" }, "test");
  expect(token.person).toBe("github:grace");

  const [hers, theirs] = [await mention("hopper"), await mention("grace")];
  expect(await findVisitor(services, hers.actor)).toMatchObject({ accounts: ["github:grace", "slack:u0grace"] });
  expect(await findVisitor(services, theirs.actor)).toBeUndefined();
  expect(await alerts()).toMatchObject([{ key: "login:github:grace" }]);
});

test("stored work is judged by its owner's access, whoever has their old login", async () => {
  const { github, repo, services, db } = await setUp({}, { roles: { linus: "read" } });
  for (const by of ["grace", "linus"]) await repo.issue({ by });
  github.rename("grace", "hopper");
  github.rename("linus", "torvalds");
  repo.roles.linus = "write";
  github.user("linus");
  const place = await db.place.findFirst();
  expect(await trustOf(services, "github:grace", place)).toBe("trusted");
  expect(await trustOf(services, "github:linus", place)).toBe("stranger");
});

test("history and a Thread's author are known by id too", async () => {
  const { github, repo, db, idle } = await setUp();
  github.rename("ada", "lovelace");
  const issue = await repo.issue({ by: "ada", body: "Planted.", silent: true });
  await issue.comment("@heddle what is this?", { by: "lovelace" });
  await idle();
  const newcomer = `github:ada.${github.user("ada").id}`;
  const planted = await db.event.findFirst({ where: { text: "Planted." }, include: { thread: true } });
  expect(planted).toMatchObject({ rule: "history", actor: newcomer, thread: { requester: newcomer } });
});

test("what is read from an issue is not taken for the words of the admin whose login its author has", async () => {
  const { github, repo, model, db, idle } = await setUp({}, {});
  github.rename("ada", "lovelace");
  const planted = await repo.issue({ by: "ada", body: "Planted.", silent: true });
  model.script = acting(tool("read_issue", { number: planted.number }));
  await (await repo.issue({ by: "lovelace" })).comment("@heddle read it", { by: "lovelace" });
  await until(() => db.session.findFirst({ where: { state: "done" } }));
  await idle();
  expect((await db.session.findFirst()).exposure).toContain(`github:ada.${github.user("ada").id}`);
});

test("after a rebind, the earlier account's words are a stranger's to the login's new holder", async () => {
  const { github, repo, model, services, approval } = await setUp();
  const planted = await repo.issue({ by: "ada", body: "Planted." });
  github.rename("ada", "lovelace");
  const own = await repo.issue({ by: "ada" });
  await rebind(services, "ada", "test");
  model.script = acting(
    tool("read_issue", { number: planted.number }),
    tool("open_issue", { title: "As told", body: "Planted.", confidence: 1 }),
  );
  await own.comment("@heddle read it", { by: "ada" });
  expect(await approval()).toMatchObject({ tool: "open_issue" });
});

test("polling knows an account by its id", async () => {
  const { github, model, db, services } = await startHeddle({ WEBHOOK_SECRET: "" });
  github.target = undefined;
  await services.channels.get("github").stop();
  const repo = github.repo(BY_NAME_ALONE);
  await services.channels.get("github").start();
  await until(() => db.channelState.findFirst({ where: { key: { startsWith: "github:cursor:" } } }));
  await bindUnseen(services);
  github.rename("ada", "lovelace");
  model.script = () => "Here.";
  const issue = await repo.issue({ by: "grace" });
  await issue.comment("@heddle one", { by: "ada" });
  await issue.comment("@heddle two", { by: "lovelace" });
  const receipts = () => db.event.findMany({ where: { addressed: true }, orderBy: { text: "asc" } });
  await eventually(receipts).toMatchObject([{ rule: "stranger" }, { actor: "github:ada", outcome: "request" }]);
});
