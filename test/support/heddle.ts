/**
 * The whole product in this process, on an empty database, between a fake GitHub and a scripted model.
 *
 *   const { github, model, db, idle } = await startHeddle();   // all of it stops when the test ends
 */
import { expect, onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { startApp } from "../../apps/bot/app.ts";
import { savePolicy } from "../../core/rights/save-policy.ts";
import { borrowDatabase } from "./borrowed-database.ts";
import { startGitHub } from "./github/index.ts";
import { startModel, tool } from "./model.ts";
import { createFolder } from "./product.ts";

export const REQUESTS = { name: "requests", do: "requests" };

export const until = <T>(check: () => T | Promise<T>, timeout = 50_000) =>
  vi.waitUntil(check, { timeout, interval: 15 });

export const eventually = <T>(read: () => T | Promise<T>) => expect.poll(read, { timeout: 50_000, interval: 15 });

/** One more server process on the same database, as far as one process can play that. */
export async function startServer(env, options = {}) {
  const logs = [];
  const app = await startApp(env, { ...options, logTo: { write: (line) => logs.push(JSON.parse(line)) } });
  let stopped;
  const stop = () => (stopped ??= app.stop());
  onTestFinished(({ task }) => {
    if (task.result?.state === "fail") console.log(logs.filter(({ level }) => level >= 40));
    return stop();
  });
  return { ...app, stop, logs };
}

export async function startHeddle(settings = {}, given = {}) {
  const [github, model, database] = await Promise.all([startGitHub(), startModel(), borrowDatabase()]);
  const env = {
    ...github.env,
    ...model.env,
    PORT: "0",
    HEDDLE_HOME: createFolder(),
    DATABASE_URL: database.url,
    HEDDLE_ADMINS: "github:ada",
    // On a busy machine any Session can outlast the default, and its status would show among the answers.
    HEDDLE_STATUS_AFTER_SECONDS: "600",
    LOG_LEVEL: "debug",
    ...settings,
  };
  const backend = env.REDIS_URL ? undefined : database.backend;
  const server = await startServer(env, { client: database.connect(), backend, ...given });
  github.target = `${server.url}/api/github/webhooks`;
  // Its own client, which outlasts a server that the test stops.
  const db = database.connect();

  /** Resolves once nothing is under way or due, so that what has not happened by then never will. */
  async function idle() {
    const isIdle = async () => {
      await github.delivered();
      // The chatter of a burst is put off for ten seconds at most, and a write that comes too soon for three.
      const busy = await db.read`
        SELECT FROM "Lease" WHERE queue <> 'alone' AND ("heldUntil" IS NOT NULL OR "dueAt" <= now()
          OR (queue = 'admission' AND "dueAt" <= now() + interval '10 s'))
        UNION ALL SELECT FROM "Effect"
          WHERE state = 'pending' AND error LIKE '%rate limit is reached%' AND "dueAt" <= now() + interval '3 s'`;
      return busy.length === 0;
    };
    await until(async () => (await isIdle()) && isIdle());
  }

  /** The receipt of the latest Event that holds these words. */
  async function receipt(words) {
    const where = { text: { contains: words }, outcome: { not: null } };
    const { outcome, rule } = await until(() => db.event.findFirst({ where, orderBy: { seq: "desc" } }));
    return `${outcome}: ${rule}`;
  }

  const setPolicy = (fields) =>
    savePolicy(server.services, { source: stringify({ rules: [REQUESTS], ...fields }), author: "test" });

  return { ...server, github, model, env, database, db, idle, receipt, setPolicy };
}

/** A script in which the Router hands every request to a Session, and `session` plays that. */
export const delegating =
  (session, role = "assistant") =>
  (call) =>
    call.tools.includes("start_session") ? tool("start_session", { role, brief: "Look into it." }) : session(call);

/** A promise that the test resolves, to hold a model call or a request in mid-flight. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { opened, open };
}
