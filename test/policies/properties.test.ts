import fc from "fast-check";
import { expect, test } from "vitest";
import { receive } from "../../core/events/intake.ts";
import { replay } from "../../core/policy/replay.ts";
import { admit } from "../../policies/admission.ts";
import { judge } from "../../policies/grants.ts";
import { repoFileSchema } from "../../policies/repo-file.ts";
import { policySchema } from "../../policies/schema.ts";
import { underPolicy } from "../support/authority.ts";
import { tool } from "../support/model.ts";

const of = fc.constantFrom;
const some = (fields) => fc.record(fields, { requiredKeys: [] }).map((value) => ({ ...value }));

const ACTORS = ["github:ada", "github:grace", "github:mallory"];
const actor = of(...ACTORS);
const event = of("message", "opened", "labeled", "ci");
const toolPattern = of("close_issue", "read_file", "*_issue", "*");
const rights = of("writers", "trusted", "strangers", "unasked");

const condition = fc.oneof(
  ...Object.entries({
    actor,
    event,
    place: of("github:acme/*", "github:other/*"),
    label: of("bug", "b*"),
    path: of("src/**", "*.md"),
    text: of("crash", "/^@|slow$/"),
  }).map(([key, value]) => value.map((given) => ({ [key]: given }))),
);

const action = fc.oneof(
  of({ do: "ignore" }, { do: "requests" }, { do: "candidate", guidance: "If it helps." }),
  event.map((kind) => ({ do: "start", role: "assistant", when: { event: kind } })),
);

const policy = fc
  .record({
    rules: fc.array(fc.tuple(condition, action, fc.boolean()), { maxLength: 5 }),
    trust: some({ trusted: fc.subarray(ACTORS), untrusted: fc.subarray(ACTORS), members: fc.boolean() }),
    grants: fc.array(
      fc.tuple(
        toolPattern,
        of("allow", "approve", "deny"),
        some({ for: rights, actor, approvers: of("requester", "admins") }),
      ),
      { maxLength: 3 },
    ),
  })
  .map(({ rules, trust, grants }) => ({
    rules: [
      ...rules.map(([when, does, strangers], index) => ({
        name: `r${index}`,
        ...does,
        when: { ...when, ...does.when },
        strangers,
      })),
      { name: "rest", do: "requests" },
    ],
    trust,
    grants: grants.map(([tools, does, rest]) => ({ tools, do: does, ...rest })),
    limits: { stranger_sessions_per_day: 100_000 },
  }));

const repoFile = some({
  ignore: fc.array(condition, { maxLength: 2 }),
  strangers: of(false),
  tools: some({ deny: toolPattern, approve: toolPattern }),
}).map((file) => repoFileSchema.parse(file));

const happening = fc.record({
  actor,
  event,
  isBot: of(false, false, false, true),
  addressed: fc.boolean(),
  text: of("It is slow", "A crash", "Hello"),
  labels: fc.subarray(["bug", "docs"]),
  paths: fc.subarray(["src/a.ts", "README.md"]),
});

test("a repository's file never admits what the policy would not", () => {
  const rest = fc.record({
    given: of("admin", "trusted", "stranger"),
    command: of(undefined, "stop", "help"),
    hasSession: fc.boolean(),
    followsAnswer: fc.boolean(),
    followsFinding: fc.boolean(),
    isPullAuthor: fc.boolean(),
  });
  let narrowed = 0;
  fc.assert(
    fc.property(policy, repoFile, happening, rest, (draft, file, what, more) => {
      const parsed = policySchema.parse(draft);
      const facts = {
        ...what,
        ...more,
        actor: [what.actor],
        channel: "github",
        place: ["github:acme/api"],
        thread: "issue",
      };
      const decision = admit(parsed, { ...facts, repoFile: file });
      if (decision.rule === "repository-file") narrowed++;
      expect([admit(parsed, facts), { outcome: "ignore", rule: "repository-file" }]).toContainEqual(decision);
    }),
    { seed: 3, numRuns: 1500 },
  );
  expect(narrowed).toBeGreaterThan(50);
});

test("a repository's file never lets a call through the gate more easily, nor lets more people decide", () => {
  const STRICTNESS = ["allow", "approve", "deny"];
  const call = fc.record({
    tool: of("close_issue", "read_file"),
    radius: of("read", "reply", "write", "irreversible"),
    rights,
    actor: fc.tuple(actor),
    confidence: of(0.2, 1),
    isWider: fc.boolean(),
  });
  let narrowed = 0;
  fc.assert(
    fc.property(policy, repoFile, call, (draft, file, fields) => {
      const verdict = (repoFiles) =>
        judge(policySchema.parse(draft), { ...fields, role: "assistant", place: [], from: [], repoFiles });
      const [without, withFile] = [verdict([]), verdict([file])];
      if (without.do !== withFile.do) narrowed++;
      expect(STRICTNESS.indexOf(withFile.do)).toBeGreaterThanOrEqual(STRICTNESS.indexOf(without.do));
      if (without.do !== "approve" || withFile.do !== "approve") return;
      expect(without.deciders).toEqual(expect.arrayContaining(withFile.deciders));
      expect(withFile.waivable && !without.waivable).toBe(false);
    }),
    { seed: 4, numRuns: 3000 },
  );
  expect(narrowed).toBeGreaterThan(100);
});

test("replaying a draft foretells what live admission then does with the same Events", async () => {
  const files = { ".github/heddle.yml": "ignore: [{ label: docs, event: opened }]" };
  const { services, db, model, issue, setPolicy, idle } = await underPolicy({}, { files });
  model.script = (call) => (call.tier === "fast" ? tool("stay_silent") : "Done.");
  for (const by of ["ada", "grace", "mallory"]) await issue.comment("@heddle hello", { by });
  await idle();
  const place = await db.place.findFirst();

  let serial = 0;
  async function play(happenings) {
    const events = happenings.map(({ actor: id, event: kind, isBot, addressed, text, labels, paths }) => ({
      key: `${++serial}`,
      channel: "github",
      thread: { key: `${serial}`, place, kind: "issue", number: 900 + serial, address: { number: 900 + serial } },
      kind,
      actor: isBot ? { id: "github:helper[bot]", name: "helper", kind: "bot" } : { id, name: id, kind: "person" },
      text,
      ask: addressed ? text : undefined,
      details: { labels, paths },
      sentAt: new Date(),
    }));
    const ids = (await receive(services.store, services.log, events)).map(({ eventId }) => eventId);
    await idle();
    const rows = await db.event.findMany({ where: { id: { in: ids } }, orderBy: { seq: "asc" } });
    return rows.map(({ outcome, rule }) => `${outcome} ${rule}`);
  }

  let changed = 0;
  for (const [draft, drawn] of fc.sample(fc.tuple(policy, fc.array(happening, { minLength: 12, maxLength: 12 })), {
    seed: 5,
    numRuns: 5,
  })) {
    const happenings = [
      ...ACTORS.map((id) => ({ actor: id, event: "message", addressed: true, text: "Hello" })),
      ...drawn,
    ];
    await setPolicy({});
    const before = await play(happenings);
    const foretold = await replay(db, policySchema.parse(draft), { limit: happenings.length });
    await setPolicy(draft);
    const after = await play(happenings);

    const happened = before.flatMap((was, index) => (was === after[index] ? [] : `${was} > ${after[index]}`));
    const expected = foretold.changes.flatMap(({ from, to, count }) =>
      Array(count).fill(`${from.outcome} ${from.rule} > ${to.outcome} ${to.rule}`),
    );
    expect(expected.sort()).toEqual(happened.sort());
    expect(await replay(db, services.live.policy, { limit: happenings.length })).toMatchObject({
      events: happenings.length,
      changed: 0,
    });
    changed += happened.length;
  }
  expect(changed).toBeGreaterThan(15);
});

test("a right that is lent needs the Approval that one's own would", () => {
  const grants = [
    { tools: "close_issue", do: "approve" },
    { tools: "*_issue", for: "trusted", do: "allow" },
  ];
  const call = {
    radius: "write",
    role: "a",
    rights: "trusted",
    place: [],
    from: [],
    actor: [],
    confidence: 1,
    repoFiles: [],
  };
  const verdict = (name) => judge(policySchema.parse({ rules: [], grants }), { ...call, tool: name });
  expect([verdict("close_issue"), verdict("open_issue")]).toMatchObject([
    { do: "approve", deciders: ["admins"] },
    { do: "allow" },
  ]);
});
