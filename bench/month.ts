// npm run bench:month: plays four weeks of a small team on a fake GitHub, then prints what Heddle remembers and its
// weekly report. It uses the strong model of the environment (docs/models.md), for about 15 calls.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type App, startApp } from "../apps/bot/app.ts";
import { migrate } from "../core/database/migrate.ts";
import { savePolicy } from "../core/rights/save-policy.ts";
import { DAY_MS, MINUTE_MS } from "../core/time.ts";
import { startScratchPostgres } from "../scripts/scratch-postgres.ts";
import { startGitHub } from "../test/support/github/index.ts";
import { startModel } from "../test/support/model.ts";
import { DAYS, EXPECTED, type Happening, LAST_WORDS, STORY, UNWANTED } from "./month/story.ts";

if (!process.env.HEDDLE_STRONG_MODEL)
  throw new Error("Set HEDDLE_STRONG_MODEL, and OPENAI_BASE_URL or OPENAI_API_KEY.");
const given = Object.entries(process.env).filter(([name]) => /^(?:OPENAI|HEDDLE_STRONG)_/.test(name));
const [postgres, github, standIn] = await Promise.all([startScratchPostgres(), startGitHub(), startModel()]);
const home = mkdtempSync(join(tmpdir(), "heddle-month-"));
const env = {
  ...Object.fromEntries(given),
  ...github.env,
  PORT: "0",
  HEDDLE_HOME: home,
  DATABASE_URL: postgres.url,
  LOG_LEVEL: "warn",
};
const repo = github.repo({ name: "acme/parcels", roles: { linus: "write" } });
let app: App | undefined;

async function start(settings = {}) {
  await app?.stop();
  app = await startApp({ ...env, ...settings });
  github.target = `${app.url}/api/github/webhooks`;
  return app.services;
}

async function idle({ store: { db } }: App["services"]) {
  const where = { queue: { not: "alone" } };
  for (let calm = 0; calm < 3; await sleep(50)) {
    await github.delivered();
    const busy = await db.lease.count({
      where: { ...where, OR: [{ heldUntil: { not: null } }, { dueAt: { lte: new Date() } }] },
    });
    calm = busy > 0 ? 0 : calm + 1;
  }
}

/** Lets the conversation rest, so that the muse reads it. */
async function rest(services: App["services"]) {
  await services.store.transaction(async ({ db, wake }) => {
    await db.$executeRaw`UPDATE "Undigested" SET at = at - interval '1 day'`;
    for (const { id } of await db.place.findMany()) wake("muse", id);
  });
  await idle(services);
}

/** The fake dates a commit by the clock. */
function commit(file: string, message: string, by: string, at: Date) {
  const { now } = Date;
  Date.now = () => at.getTime();
  repo.git.commit("refs/heads/main", { [file]: message }, { message, by });
  Date.now = now;
}

async function play(services: App["services"], happening: Happening, at: Date) {
  const { by } = happening;
  if ("commit" in happening) return commit(happening.file, happening.commit, by, at);
  if ("pull" in happening) {
    const { pull: title, body, file, merged, finding, correction } = happening;
    const pull = await repo.pull({ title, body, by, changes: { [file]: "export {};\n" } });
    if (finding && correction) {
      const replyTo = pull.addReviewComment({ body: finding, path: file, line: 1 }, github.bot.login);
      replyTo.created_at = new Date(Date.now() - MINUTE_MS).toISOString();
      standIn.script = () => "Understood.";
      await pull.reviewComment(correction[1], { replyTo, by: correction[0] });
    }
    await idle(services);
    if (merged) await pull.close({ merged });
    if (merged) commit(file, `${title} (#${pull.number})`, by, at);
    pull.updatedAt = at.toISOString();
    return;
  }
  const { issue: title, body, says = [], replies = [], closed } = happening;
  standIn.script = () => replies.shift() ?? "Noted.";
  const issue = await repo.issue({ title, body, by });
  for (const [speaker, words] of says) await idle(services).then(() => issue.comment(words, { by: speaker }));
  await idle(services);
  if (closed) await issue.close();
  issue.updatedAt = at.toISOString();
}

try {
  await migrate(postgres.url);
  // Until the last day the Router is a stand-in that only replies, so whatever is remembered is the muse's doing.
  let services = await start({ HEDDLE_FAST_BASE_URL: standIn.env.OPENAI_BASE_URL, HEDDLE_FAST_MODEL: "stand-in" });
  await savePolicy(services, {
    source: "rules: [{ name: requests, do: requests }]\nmuse: { tier: strong }\n",
    author: "bench",
  });
  commit("README.md", "Describe the service", "ada", new Date(Date.now() - DAYS * DAY_MS));
  for (const happening of STORY) {
    const agoMs = (DAYS - happening.day) * DAY_MS;
    await play(services, happening, new Date(Date.now() - agoMs));
    await idle(services);
    await services.store.db.$executeRaw`
      UPDATE "Event" SET "sentAt" = "sentAt" - ${agoMs} * interval '1 ms' WHERE "sentAt" > now() - interval '12 hours'`;
    await services.store.db.$executeRaw`INSERT INTO "Unindexed" ("sourceId") SELECT id FROM "Event"`;
    await rest(services);
  }

  services = await start();
  const { db } = services.store;
  const issue = await repo.issue({ title: "Team notes", body: "For talking to Heddle." });
  for (const words of LAST_WORDS) {
    await issue.comment(words);
    await idle(services);
    if (words === LAST_WORDS[1]) await rest(services);
  }

  const memories = await db.memory.findMany({ orderBy: { validFrom: "asc" } });
  const current = memories.filter(({ supersededBy }) => !supersededBy);
  const lines = current.map(({ kind, text, quote }) => `${kind}: ${text}${quote ? ` Quote: "${quote}"` : ""}`);
  const faults = [
    ...EXPECTED.flatMap(({ name, about, now }) => {
      const found = lines.filter((line) => about.test(line));
      const isStale = found.some((line) => !now.test(line));
      return [
        found.length === 0 && `missing: ${name}`,
        isStale && `stale: ${name}`,
        found.length > 1 && `doubled: ${name}`,
      ];
    }),
    ...UNWANTED.map(({ name, about }) => lines.some((line) => about.test(line)) && `unwanted: ${name}`),
  ].filter((fault) => fault !== false);
  const tasks = await db.task.findMany({ orderBy: { createdAt: "asc" } });
  const calls = await db.modelCall.count({ where: { model: { not: "stand-in" } } });
  const superseded = memories.filter(({ supersededBy }) => supersededBy).map(({ text }) => text);
  const todos = tasks.map(({ state, title }) => `${state}: ${title}`);
  const section = (heading: string, rows: string[]) => console.log(`\n# ${heading}\n\n${rows.join("\n") || "None."}`);
  section("Memories", lines);
  section("Superseded", superseded);
  section("To-dos", todos);
  section("Missing, stale, doubled or unwanted, by patterns that a model wrote", faults);
  section("The last day's replies, ending with the weekly report", [issue.answers.join("\n\n---\n\n")]);
  console.log(`\n${calls} model calls.`);
  process.exitCode = faults.length > 0 ? 1 : 0;
} finally {
  await app?.stop();
  await Promise.all([github.close(), standIn.close(), postgres.stop()]);
  rmSync(home, { recursive: true, force: true });
}
