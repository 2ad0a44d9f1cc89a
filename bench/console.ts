// npm run bench:console [-- --events N --only PATH]: how fast the console's pages are served, on the private PostgreSQL.
import { parseArgs } from "node:util";
import { type App, startApp } from "../apps/bot/app.ts";
import { openServices } from "../apps/bot/services.ts";
import type { Db } from "../core/database/client.ts";
import { createPass } from "../core/people/passes.ts";
import { setLevel } from "../core/rights/levels.ts";
import { DAY_MS, fromNow } from "../core/time.ts";
import { DAYS, fill } from "./console/fill.ts";
import { machine, percentile, timeRuns } from "./measure.ts";
import { withPrivateHome } from "./private-home.ts";

const { values } = parseArgs({ options: { events: { type: "string", default: "1000000" }, only: { type: "string" } } });
const events = Number(values.events);
if (!Number.isInteger(events) || events < 10_000) throw new Error("--events takes a number, 10000 or more.");

const LOADS = 9;
const TARGET_MS = 300;
const [ADMIN, VIEWER] = ["github:ada", "github:vera"];

const SETTINGS = ["connections", "people", "spaces", "budgets", "tokens", "runners", "mcp", "queues", "audit"];
const ADMINS_ONLY = [
  "/alerts",
  "/bulletins",
  "/policies",
  "/policies/history",
  "/roles",
  ...SETTINGS.map((name) => `/settings/${name}`),
];

/** Every list; its filters that fit the most and the fewest rows; a page far back; and one of each thing. */
async function pagesOf(db: Db): Promise<string[]> {
  const session = await db.session.findFirstOrThrow({
    where: { visibility: "public" },
    orderBy: { createdAt: "desc" },
  });
  const { text } = await db.memory.findFirstOrThrow({ where: { visibility: "public" } });
  const word = encodeURIComponent(text.split(" ").at(-1) ?? "");
  const halfway = `before=${fromNow((-DAYS / 2) * DAY_MS).getTime()}-z`;
  const places = ["place=p0", "place=p2", "place=p199", "channel=slack"];
  const lists = {
    "/activity": [
      ...places,
      "outcome=command",
      "outcome=handled",
      "kind=reopened",
      "outcome=candidate&kind=ci",
      `before=${events / 2}`,
      "link=https://github.example/4",
    ],
    "/threads": [...places, "show=mine", halfway],
    "/sessions": [...places, "state=failed", "state=running", "role=scheduler", "role=coder", halfway],
    "/memory": ["show=pinned", `q=${word}`, halfway],
    "/artifacts": ["place=p199"],
    "/findings": ["fate=fixed", "severity=high"],
    "/approvals": [],
    "/tasks": [],
    "/schedules": [],
  };
  return [
    "/",
    ...Object.entries(lists).flatMap(([path, filters]) => [path, ...filters.map((each) => `${path}?${each}`)]),
    `/events/${session.eventId}`,
    `/threads/${session.threadId}`,
    `/sessions/${session.id}`,
    `/search?q=${word}`,
    "/search?q=nowhere",
  ];
}

/** From the request to the page's last byte. The first load, which reads the page's code, is not counted. */
async function time(url: string, pass: string) {
  async function load() {
    const response = await fetch(url, { headers: { cookie: `heddle.pass=${pass}` }, redirect: "manual" });
    await response.text();
    if (response.status !== 200) throw new Error(`${url} was answered with ${response.status}`);
  }
  await load();
  const taken = await timeRuns(LOADS, load);
  return { median: percentile(taken, 0.5), worst: Math.max(...taken) };
}

async function measure({ url, services }: App): Promise<void> {
  const { db } = services.store;
  await setLevel(services, VIEWER, "viewer", ADMIN);
  const passes = { admin: await createPass(db, "browser", ADMIN), viewer: await createPass(db, "browser", VIEWER) };
  const paths = [...(await pagesOf(db)), ...ADMINS_ONLY].filter((path) => path.startsWith(values.only ?? ""));
  const table: Record<string, Record<string, number>> = {};
  const medians: number[] = [];
  for (const path of paths) {
    const row: Record<string, number> = {};
    for (const level of ADMINS_ONLY.includes(path) ? (["admin"] as const) : (["admin", "viewer"] as const)) {
      const { median, worst } = await time(url + path, passes[level]);
      Object.assign(row, { [`${level} p50 ms`]: median, [`${level} worst`]: worst });
      medians.push(median);
    }
    table[path] = row;
  }
  console.table(table);
  const slow = medians.filter((median) => median >= TARGET_MS).length;
  console.log(
    `${events} Events: the slowest median is ${Math.max(...medians)} ms; ${slow} of ${medians.length} take ${TARGET_MS} ms or more.`,
  );
  console.log(machine());
  if (slow > 0) process.exitCode = 1;
}

// No model is called. One is named so that the Overview is served, and not the setup guide.
const model = {
  OPENAI_BASE_URL: "http://127.0.0.1:9/v1",
  OPENAI_API_KEY: "none",
  HEDDLE_FAST_MODEL: "none",
  HEDDLE_STRONG_MODEL: "none",
};

await withPrivateHome(async (home) => {
  const env = { ...model, HEDDLE_HOME: home, HEDDLE_ADMINS: ADMIN, PORT: "0", LOG_LEVEL: "error" };
  const { services, close } = await openServices(env);
  await fill(services.store.db, events).finally(close);
  const app = await startApp(env, { parts: ["web"] });
  await measure(app).finally(() => app.stop());
});
