/**
 * A Heddle that has had a day's work, for tests and screenshots. The real product does it, between the fakes.
 *
 *   const day = await startTeamDay();
 *   day.ids.waiting; day.ids.approval; day.repos.api; day.chats.eng;
 *
 * `github:ada` is an admin. `github:grace` may read acme/api (public) and acme/billing (private), and `github:mallory`
 * only the first. #eng is the team's, and #incidents is private. Each private Place has its own word in `PRIVATE`.
 */
import { FEATURES } from "../../apps/bot/features.ts";
import { createId } from "../../core/ids.ts";
import { createArtifact } from "../../workers/gate/artifacts.ts";
import { startEverywhere } from "../support/chats.ts";
import { until } from "../support/heddle.ts";
import { http, tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

export const PRIVATE = { billing: "Northwind", incidents: "Kestrel", eng: "Marzipan" };

const POLICY = {
  rules: [
    { name: "automatic-review", when: { event: "revision", draft: false }, do: "start", role: "reviewer" },
    { name: "requests", do: "requests" },
  ],
  grants: [{ tools: ["close_issue"], do: "approve" }],
  models: { prices: { "test-fast": { input: 0.4, output: 1.6 }, "test-strong": { input: 3, output: 15 } } },
};

const client = (body) => `export async function send(request) {\n${body}\n}\n`;
const FILES = {
  "README.md": "# API\n",
  "src/client.ts": client("  return fetch(request);"),
  "ci/build.yml": "steps:\n  - run: npm ci\n  - run: npm run build\n  - run: npm test\n",
};
const RETRYING = client(
  "  for (;;) {\n    const response = await fetch(request);\n    if (response.ok) return response;\n    console.log(request.headers);\n  }",
);

const FINDINGS = [
  [
    2,
    "high",
    "A failing request is retried for ever",
    "A 404 never turns into a 200, so this spins. Stop after three.",
  ],
  [5, "medium", "The authorization header is logged", "Each failure prints the caller's token. Log the status alone."],
].map(([line, severity, title, body]) => ({ path: "src/client.ts", line, severity, title, body }));

const handing = (brief, role = "assistant") => [tool("start_session", { role, brief })];
const remembering = (args) => [tool("remember", args), "Noted."];

/** What the Router does, Step by Step, for a message with these words. */
const ROUTER = {
  "which Node": ["Node 22 and later. The `engines` field of `package.json` says so."],
  "why is the build slow": handing("Find out why the build takes ten minutes, and suggest a remedy."),
  "close this as a duplicate": handing("Close this issue as a duplicate of #1."),
  "invoices rounded": handing(`Find why ${PRIVATE.billing}'s invoices are a cent short.`),
  "draft the postmortem": handing(`Draft the postmortem of the ${PRIVATE.incidents} outage.`),
  "remind us": handing("Set a weekday reminder for the stand-up.", "scheduler"),
  "freeze on Thursdays": remembering({ text: "Releases freeze on Thursdays at noon." }),
  "freeze moved": (call) =>
    remembering({
      text: "Releases freeze on Wednesdays at noon.",
      replaces: call.text.match(/(mem_\w+).*Releases freeze/)?.[1],
    }),
  "Never merge": remembering({
    text: "No merging without a changelog entry.",
    rule: "Never merge without a changelog entry.",
  }),
  "staging database": remembering({ text: `The staging database is called ${PRIVATE.eng}.` }),
  "pays in euros": remembering({ text: `${PRIVATE.billing} pays in euros, 30 days after the invoice.` }),
};

/** What a Session does, for a brief with these words. */
const SESSIONS = {
  "Find out why the build": [
    [
      "I will look at the pipeline and its latest log side by side.",
      tool("start_child", { role: "assistant", brief: "Read ci/build.yml, and say what is cached." }),
      tool("start_child", { role: "assistant", brief: "Find the slowest step in the latest log." }),
    ],
    "The build spends **eight of its ten minutes** in `npm ci`, because nothing is cached.\n\n1. Cache `~/.npm`, keyed on the lock file.\n2. Run the tests beside the build.\n\nThat should bring it to about three minutes.",
  ],
  "Read ci/build.yml": [tool("read_file", { path: "ci/build.yml" }), "Nothing is cached: every run installs afresh."],
  "Find the slowest step": (day) => [tool("read_issue", { number: day.slow.number }), "`npm ci` takes 8 min 12 s."],
  "Close this issue": (day) => [tool("close_issue", { number: day.duplicate.number, confidence: 0.9 }), "Closed."],
  "invoices are a cent short": [
    tool("search_issues", { query: "rounding" }),
    http(401, { error: { message: "Incorrect API key provided" } }),
  ],
  "Draft the postmortem": [tool("ask", { question: "When did the first alarm go off?" }), "Here is the draft."],
  "Set a weekday reminder": [
    tool("create_schedule", {
      kind: "reminder",
      text: "Stand-up in five minutes.",
      cron: "25 9 * * 1-5",
      time_zone: "Europe/London",
    }),
    "I will remind you each weekday at 09:25.",
  ],
};

const LOG = Array.from(
  { length: 400 },
  (_, at) => `10:0${at % 10}:12 npm http fetch GET 200 package-${at}.tgz ${900 + at}ms`,
);

/** The plot whose words come last in the text. */
function plotIn(plots, text) {
  const [words] = Object.keys(plots)
    .filter((each) => text.includes(each))
    .sort((one, other) => text.lastIndexOf(other) - text.lastIndexOf(one));
  return plots[words];
}

const scriptOf = (day) => (call) => {
  if (call.tools.includes("submit_review"))
    return tool("submit_review", {
      summary: "Retries failed requests. Every caller of `send` is affected.",
      findings: FINDINGS,
    });
  if (call.tools.includes("submit_verdicts"))
    return tool("submit_verdicts", { verdicts: [1, 2].map((finding) => ({ finding, verdict: "stands" })) });
  const task = call.messages[1]?.content ?? "";
  const isRouter = call.tools.includes("stay_silent");
  const plot = isRouter ? plotIn(ROUTER, task) : plotIn(SESSIONS, task.match(/## Brief\n(.*)/)?.[1] ?? "");
  const moves = typeof plot === "function" ? plot(isRouter ? call : day) : plot;
  return moves?.[call.messages.filter(({ role }) => role === "assistant").length] ?? "Glad to help.";
};

async function playTeamDay(heddle) {
  const { github, slack, model, db, services, settled } = heddle;
  await heddle.setPolicy(POLICY);
  const api = github.repo({ name: "acme/api", files: FILES });
  const billing = github.repo({ name: "acme/billing", visibility: "private", roles: { mallory: "none" } });
  const [eng, incidents] = [slack.channel({ name: "eng" }), slack.channel({ name: "incidents", is_private: true })];
  const slow = await api.issue({ title: "The build takes ten minutes", body: "It took four in March.", by: "grace" });
  const duplicate = await api.issue({ title: "CI is slow", body: "Is it just me?", by: "mallory" });
  const rounding = await billing.issue({
    title: `${PRIVATE.billing}'s invoices are a cent short`,
    body: "Since Monday.",
  });
  const memo = await api.issue({ title: "Release process", body: "Let us write down how we release." });
  const terms = await billing.issue({ title: "Payment terms", body: "Who pays when?" });
  model.script = scriptOf({ slow, duplicate });

  const [pull] = await Promise.all([
    api.pull({ title: "Retry failed requests", changes: { "src/client.ts": RETRYING }, by: "grace" }),
    slow.comment("@heddle why is the build slow?", { by: "grace" }),
    duplicate.comment("@heddle please fix this now", { by: "mallory" }),
    duplicate.comment("@heddle close this as a duplicate"),
    rounding.comment("@heddle how are these invoices rounded?", { by: "grace" }),
    memo.comment("@heddle remember that releases freeze on Thursdays at noon"),
    terms.comment(`@heddle remember that ${PRIVATE.billing} pays in euros, 30 days after the invoice`),
    eng.say("Lunch at the usual place?", { by: "grace" }),
    eng.say(`${HEDDLE} which Node do we support?`, { by: "grace" }),
    eng.say(`${HEDDLE} remind us of the stand-up on weekdays at 09:25, London time`),
    eng.say(`${HEDDLE} remember that the staging database is called ${PRIVATE.eng}`),
    incidents.say(`${HEDDLE} draft the postmortem of the ${PRIVATE.incidents} outage`),
  ]);
  await until(() => db.finding.count(), 60_000);
  await settled();
  await Promise.all([
    memo.comment("@heddle the release freeze moved to Wednesdays at noon", { by: "grace" }),
    slow.comment("@heddle Never merge without a changelog entry."),
    pull.reviewComment("@heddle dismiss", { replyTo: pull.reviewComments[1], by: "grace" }),
  ]);
  await settled();

  const session = (words) => db.session.findFirstOrThrow({ where: { brief: { contains: words } } });
  const [done, failed, waiting, approving] = await Promise.all(
    ["why the build", "cent short", "postmortem", "Close this"].map(session),
  );
  const [artifact, privateArtifact] = [createId("artifact"), createId("artifact")];
  await services.store.transaction(async (tx) => {
    await createArtifact(tx.db, { features: FEATURES }, done, {
      id: artifact,
      name: "read_check_log",
      text: LOG.join("\n"),
    });
    await createArtifact(tx.db, { features: FEATURES }, failed, {
      id: privateArtifact,
      name: "read_file",
      text: `${PRIVATE.billing},1204.99,EUR\n`,
    });
  });
  const memory = (words) => db.memory.findFirstOrThrow({ where: { text: { contains: words } } });
  const ids = {
    done: done.id,
    failed: failed.id,
    waiting: waiting.id,
    approving: approving.id,
    review: (await db.review.findFirstOrThrow()).id,
    approval: (await db.approval.findFirstOrThrow()).id,
    schedule: (await db.schedule.findFirstOrThrow()).id,
    memory: (await memory("Wednesdays")).id,
    privateMemory: (await memory("euros")).id,
    thread: done.threadId,
    event: done.eventId,
    privateThread: waiting.threadId,
    privateEvent: waiting.eventId,
    artifact,
    privateArtifact,
  };
  return { ids, repos: { api, billing }, chats: { eng, incidents }, issues: { slow, duplicate, rounding, memo }, pull };
}

export async function startTeamDay(settings = {}) {
  const heddle = await startEverywhere({}, settings);
  return { ...heddle, ...(await playTeamDay(heddle)) };
}
