import { expect, test } from "vitest";
import { parseActor } from "../../apps/bot/channels/accounts.ts";
import { findVisitor } from "../../apps/bot/console/visitor.ts";
import { hashCode } from "../../core/people/codes.ts";
import { createPass, holderOf } from "../../core/people/passes.ts";
import { presetSource } from "../../core/policy/versions.ts";
import { setLevel } from "../../core/rights/levels.ts";
import { rebind } from "../../core/rights/rebind.ts";
import { takeAdmins } from "../../core/rights/removal.ts";
import { rollBackPolicy, savePolicy } from "../../core/rights/save-policy.ts";
import { createToken, findBearer, revokeToken } from "../../core/rights/tokens.ts";
import { unlink } from "../../features/accounts/linking.ts";
import { acceptInvitation, inviteAdmin, revokePairing } from "../../features/accounts/pairing.ts";
import { addRunner } from "../../features/runners/runners.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { eventually, startServer } from "../support/heddle.ts";
import { tool } from "../support/model.ts";

const GRACE = "github:grace";
const AS_ADMIN = { trust: { admins: [GRACE] } };

/** Gives an account a token and both kinds of sign-in. The result lists those that still work. */
async function keysOf({ db, services: { store } }, person) {
  const name = person.replace(":", "-");
  const { token } = await createToken({ store, parseActor }, { name, scopes: ["admin"], person }, "cli:root");
  const [link, browser] = [await createPass(db, "link", person), await createPass(db, "browser", person)];
  return async () => {
    const holders = [findBearer(db, token), holderOf(db, "link", link), holderOf(db, "browser", browser)];
    return (await Promise.all(holders)).filter(Boolean);
  };
}

const asAdmin = ({ setPolicy }) => setPolicy(AS_ADMIN);
const asOperator = ({ services }) => setLevel(services, GRACE, "operator", "test");
const withAccounts = (db, data) => db.account.deleteMany().then(() => db.account.createMany({ data }));

test.each([
  ["a saved policy", asAdmin, ({ setPolicy }) => setPolicy({})],
  ["a rollback", asAdmin, ({ services }) => rollBackPolicy(services, 1, "test", { exact: true })],
  ["a preset", asAdmin, ({ services }) => savePolicy(services, { source: presetSource("company"), author: "test" })],
  ["the console", asOperator, ({ services }) => setLevel(services, "Grace", null, "test")],
  [
    "the untrusted list",
    (heddle) => heddle.setPolicy({}).then(() => asOperator(heddle)),
    ({ setPolicy }) => setPolicy({ trust: { untrusted: ["github:GR*"] } }),
  ],
  [
    "unlinking",
    ({ db }) =>
      withAccounts(
        db,
        ["github:ada", GRACE].map((actor) => ({ actor, personId: "github:ada" })),
      ),
    ({ services }) => services.store.transaction((tx) => unlink(tx, services, GRACE, "github:ada")),
  ],
  [
    "unpairing",
    ({ db }) => withAccounts(db, [{ actor: GRACE, personId: GRACE, trust: "admin" }]),
    ({ services }) => services.store.transaction((tx) => revokePairing(tx, services, GRACE, "test")),
  ],
  [
    "rebinding",
    asAdmin,
    async ({ github, repo, services }) => {
      await repo.issue({ by: "grace" });
      github.rename("grace", "hopper");
      await repo.issue({ by: "grace" });
      await rebind(services, GRACE, "test");
    },
  ],
])(
  "whoever is removed by %s loses their token and sign-ins, and putting them back revives none",
  async (_, give, take) => {
    const heddle = await underPolicy();
    await give(heddle);
    const [hers, adas] = [await keysOf(heddle, GRACE), await keysOf(heddle, "github:ada")];
    expect(await hers()).toHaveLength(3);
    await take(heddle);
    expect(await findVisitor(heddle.services, GRACE)).toBeUndefined();
    await give(heddle);
    expect([await hers(), (await adas()).length]).toEqual([[], 3]);
  },
);

test("a start with another HEDDLE_ADMINS removes whoever has left it, and nobody who is an admin some other way", async () => {
  const heddle = await underPolicy(AS_ADMIN, undefined, { HEDDLE_ADMINS: "github:ada,github:grace,github:linus" });
  const keys = [];
  for (const login of ["ada", "grace", "linus"]) keys.push(await keysOf(heddle, `github:${login}`));
  await heddle.stop();
  await startServer({ ...heddle.env, HEDDLE_ADMINS: "github:ADA" });
  expect(await Promise.all(keys.map(async (working) => (await working()).length))).toEqual([3, 3, 0]);
});

test("a change that removes nobody takes nothing", async () => {
  const heddle = await underPolicy();
  await asOperator(heddle);
  const hers = await keysOf(heddle, GRACE);
  await setLevel(heddle.services, GRACE, "viewer", "test");
  await heddle.setPolicy({ shadow: true });
  await heddle.setPolicy(AS_ADMIN);
  expect(await hers()).toHaveLength(3);
});

test("the tokens and Runners that an admin made go with them, and the other admins are told which", async () => {
  const { services, db, setPolicy } = await underPolicy(AS_ADMIN);
  const { store } = services;
  const runner = (name, by) => addRunner({ store, parseActor }, { name, labels: [], repos: [] }, by);
  await createToken({ store, parseActor }, { name: "deploy", scopes: ["admin"] }, GRACE);
  await createToken({ store, parseActor }, { name: "ci", scopes: ["chat"] }, "api:deploy");
  await createToken({ store, parseActor }, { name: "kept", scopes: ["chat"] }, "github:ada");
  await Promise.all([runner("gpu", GRACE), runner("spare", "api:deploy"), runner("kept", "github:ada")]);
  await setPolicy({});

  expect(await db.apiToken.findMany({ where: { revokedAt: null } })).toMatchObject([{ name: "kept" }]);
  expect(await db.runner.findMany({ where: { hash: { not: null } } })).toMatchObject([{ name: "kept" }]);
  expect(await db.alert.findMany()).toMatchObject([
    { key: `removed:${GRACE}`, evidence: expect.stringMatching(/Tokens: ci, deploy\..*\nRunners: gpu, spare\./) },
  ]);
});

test("a token that an admin made through another goes with them, though that one was revoked or replaced", async () => {
  const { services, db, setPolicy } = await underPolicy(AS_ADMIN);
  const make = (name, author) => createToken(services, { name, scopes: ["admin"] }, author);
  for (const name of ["revoked", "replaced"]) {
    await make(name, GRACE);
    await make(`by-${name}`, `api:${name}`);
    await revokeToken(services.store, name, GRACE);
  }
  await make("replaced", "github:ada");
  await setPolicy({});
  expect(await db.apiToken.findMany({ where: { revokedAt: null } })).toMatchObject([{ name: "replaced" }]);
});

test("an admin who is removed cannot come back by an invitation that they had made", async () => {
  const { db, setPolicy } = await underPolicy(AS_ADMIN);
  const [hers, adas] = [await inviteAdmin(db, GRACE), await inviteAdmin(db, "github:ada")];
  await setPolicy({});
  expect(await acceptInvitation(db, hashCode(hers), "telegram:1")).toBe(false);
  expect(await acceptInvitation(db, hashCode(adas), "telegram:2")).toBe(true);
});

test("the first start of this version revokes what an admin who was removed earlier had kept", async () => {
  const { services, db } = await underPolicy();
  const make = (name, author, person?) => createToken(services, { name, scopes: ["admin"], person }, author);
  await make("left", GRACE, GRACE);
  await make("lent", "github:ada", "github:linus");
  await make("passed-on", "github:linus");
  await createPass(db, "browser", "github:vera");
  await db.channelState.delete({ where: { key: "people:admins" } });
  await takeAdmins(services);
  expect(await db.apiToken.findMany({ where: { revokedAt: { not: null } } })).toMatchObject([{ name: "left" }]);
  expect(await db.pass.count({ where: { actor: "github:vera" } })).toBe(0);
});

test("an admin who stays a maintainer keeps their work, and one who is shut out loses it for good", async () => {
  const grants = [{ tools: "close_issue", do: "approve" }];
  const { model, issue, db, setPolicy, approval } = await underPolicy({ ...AS_ADMIN, grants });
  model.script = acting(tool("close_issue", { number: 1, confidence: 1 }));
  await issue.comment("@heddle close it", { by: "grace" });
  await approval();
  const { eventId, threadId, placeId, visibility, hasOutsiders } = await db.session.findFirst();
  const kept = { eventId, threadId, placeId, visibility, hasOutsiders, nextAt: new Date("2100-01-01") };
  await db.schedule.create({
    data: { id: "sch_1", kind: "task", text: "Go.", timeZone: "UTC", creator: GRACE, ...kept },
  });
  const work = async () => [
    (await db.session.findFirst()).trust,
    (await db.approval.findFirst()).state,
    await db.schedule.count({ where: { nextAt: { not: null } } }),
  ];

  await setPolicy({ grants });
  expect(await work()).toEqual(["trusted", "pending", 1]);
  await setPolicy({ grants, trust: { untrusted: [GRACE] } });
  await setPolicy({ grants });
  expect(await work()).toEqual(["trusted", "withdrawn", 0]);
  await eventually(() => issue.answers.at(-1)).toContain(
    "My work on this was stopped by the removal of whoever asked for it.",
  );
});
