import { beforeAll, expect, onTestFinished, test } from "vitest";
import { ensureBuild } from "../../scripts/outputs.js";
import { acting } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { gate, startServer, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { createFolder } from "../support/product.ts";
import { Machine } from "./fleet.ts";

const sure = (name, args) => tool(name, { ...args, confidence: 1 });

/** Each is asked for in a repository of its name. `request` is the one that carries it out, and `told` is the answer. */
const WRITES = {
  draft: {
    call: sure("draft_release", { tag: "v2", notes: "Retries." }),
    request: /^POST .*\/draft\/releases$/,
    told: /Saved v2/,
  },
  publish: {
    call: tool("publish_release", { tag: "v1" }),
    request: /^PATCH .*\/publish\/releases/,
    told: /Published v1/,
  },
  lock: { call: sure("lock_issue", { number: 1 }), request: /^PUT .*\/lock\/issues\/1\/lock$/, told: /Locked/ },
  "lock-own": {
    call: sure("lock_issue", { number: 2 }),
    request: /^PUT .*\/lock-own\/issues\/2\/lock$/,
    told: /will be locked/,
  },
  label: {
    call: sure("create_label_or_milestone", { kind: "label", name: "new" }),
    request: /^POST .*\/label\/labels$/,
    told: /label/,
  },
  milestone: {
    call: sure("create_label_or_milestone", { kind: "milestone", name: "2.0" }),
    request: /^POST .*\/milestones$/,
    told: /milestone/,
  },
  // A run carries no marker, so Heddle can only say that it does not know.
  dispatch: {
    call: sure("start_ci_workflow", { file: "ci.yml", ref: "main" }),
    request: /^POST .*\/dispatches$/,
    told: /may or may not/,
  },
  notify: { call: tool("notify", { person: "grace", text: "It is out." }), told: /Sent in a DM/ },
  discussion: { told: /It is so/ },
};

beforeAll(ensureBuild);

test("a write that was carried out just before Heddle was killed is not made again", async () => {
  const heddle = await startEverywhere({ grants: [{ tools: "start_ci_workflow", do: "allow" }] });
  const { github, slack, model, db, env, link, settled } = heddle;
  await heddle.stop();
  await link("github:grace", "slack:u0grace");
  const doomed = new Machine("doomed", createFolder(), () => {});
  onTestFinished(() => doomed.stop());
  doomed.start(env);

  // The services do as they are asked, and never say so.
  const [ready, death] = [gate(), gate()];
  let unanswered = 0;
  function swallow(fake, which, fits = (_request) => true) {
    const hold = (request) => (fits(request) && ++unanswered ? death.opened : undefined);
    fake.intercept(which, hold, { after: true, times: Infinity });
  }
  for (const { request } of Object.values(WRITES)) if (request) swallow(github, request);
  swallow(github, /graphql$/, ({ body }) => body.query.includes("addDiscussionComment"));
  swallow(slack, "chat.postMessage");

  // All go at once, so that none has timed out when the kill comes.
  const waiting = new Set();
  model.script = async (call) => {
    const [, name] = call.text.match(/acme\/([\w-]+)#/);
    const isAboutToWrite = name === "discussion" || (call.tier === "strong" && name !== "publish");
    if (isAboutToWrite && waiting.add(name)) await ready.opened;
    return name === "discussion" ? "It is so." : acting(WRITES[name].call)(call);
  };
  await until(() => doomed.isUp, 50_000);
  github.target = `${doomed.url}/api/github/webhooks`;
  const asked = {};
  for (const name of Object.keys(WRITES)) {
    const repo = github.repo({
      name: `acme/${name}`,
      files: { ".github/workflows/ci.yml": "on: workflow_dispatch\n" },
    });
    repo.addRelease({ tag_name: "v1", draft: true });
    await repo.issue({ silent: true });
    asked[name] = await (name === "discussion" ? repo.discussion() : repo.issue());
    await asked[name].comment("@heddle do it");
  }
  const count = Object.keys(WRITES).length;
  await until(() => waiting.size === count - 1 && asked.publish.answers.length > 0, 50_000);
  await until(async () => (await db.effect.count({ where: { dueAt: { not: null } } })) === 0);
  await asked.publish.comment(`@heddle approve ${(await db.approval.findFirst()).id}`);
  ready.open();
  await until(() => unanswered === count);
  await doomed.stop();
  death.open();
  expect(await db.effect.count({ where: { state: "sending" } })).toBeGreaterThanOrEqual(count);

  // Its leases and deadlines pass.
  await db.$executeRaw`UPDATE "Effect" SET "dueAt" = now() WHERE state = 'sending'`;
  await db.$executeRaw`UPDATE "Lease" SET "heldUntil" = now() WHERE "heldUntil" IS NOT NULL`;
  github.target = `${(await startServer(env)).url}/api/github/webhooks`;
  await settled();
  await until(async () => (await db.session.count({ where: { state: { not: "done" } } })) === 0).then(settled);

  for (const [name, { request, told }] of Object.entries(WRITES)) {
    if (request) expect.soft(github.count(request), name).toBe(1);
    expect
      .soft(
        asked[name].answers.filter((answer) => told.test(answer)),
        `${name}: ${asked[name].answers}`,
      )
      .toHaveLength(1);
  }
  expect(slack.dm("grace").answers).toHaveLength(1);
});
