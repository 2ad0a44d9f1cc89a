import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { watch } from "../../features/watchdog/rounds/watch.ts";
import { readWatchSettings } from "../../features/watchdog/settings.ts";
import { listen } from "../support/listen.ts";

/** Takes Alerts as an operator's webhook would. */
export async function startWebhook() {
  const hook = { posts: [], status: 200, env: {} };
  const { url } = await listen(async (request, response) => {
    const body = await json(request);
    if (hook.status === 200) hook.posts.push(body);
    response.writeHead(hook.status).end();
  });
  hook.env = { HEDDLE_ALERT_WEBHOOK_URL: `${url}/hook` };
  return hook;
}

/** The watchdog's rounds, in this process and in quick succession. */
export function startRounds({ db, env, services: { log, redact } }, times = {}, parts = {}) {
  const settings = { ...readWatchSettings(env), roundMs: 100, home: env.HEDDLE_HOME, admins: [], ...times };
  const stopping = new AbortController();
  const watchdog = {
    sql: db.write,
    log,
    redact,
    settings,
    pagesOn: [],
    pagerWith: () => async () => {},
    restart: () => false,
  };
  const running = watch({ ...watchdog, ...parts }, stopping.signal);
  onTestFinished(() => {
    stopping.abort();
    return running;
  });
}

export const runJob = ({ services }, id) => services.store.transaction(async ({ wake }) => wake("watchdog", id));
