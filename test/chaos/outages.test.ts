import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../core/database/client.ts";
import { createLog } from "../../core/logs/log.ts";
import { claim } from "../../core/queues/leases.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { eventually } from "../support/heddle.ts";
import { listenRaw } from "../support/listen.ts";
import { tool } from "../support/model.ts";
import { createDatabase } from "../support/servers.ts";

function open(url) {
  const db = connect(url, createLog("silent", String));
  onTestFinished(() => db.$disconnect());
  return db;
}

test("a database that shuts down as it welcomes a connection fails that transaction, and not the process", async () => {
  const message = (type, body) => `${type}\0\0\0${String.fromCharCode(body.length + 4)}${body}`;
  const words = message("R", "\0\0\0\0") + message("Z", "I") + message("E", "SFATAL\0C57P01\0Mshutting down\0\0");
  const { port } = await listenRaw((socket) => socket.on("error", () => {}).once("data", () => socket.end(words)));
  const db = open(`postgresql://heddle@127.0.0.1:${port}/heddle`);
  await expect(db.$transaction(async () => {})).rejects.toThrow();
});

test("a lease that a restart of the database cut off is not held against its work, and any other is", async () => {
  const db = open(await createDatabase());
  await db.$executeRaw`
    INSERT INTO "Lease" (queue, id, attempts, "heldUntil")
    VALUES ('router', 'before', 3, pg_postmaster_start_time() - interval '1 s'),
      ('router', 'since', 3, pg_postmaster_start_time() + interval '9 s')`;
  expect(await claim(db, "router", "before")).toMatchObject({ attempts: 3 });
  await eventually(() => claim(db, "router", "since")).toMatchObject({ attempts: 4 });
});

test("a tool that writes waits out an outage, and the model never hears of it", async () => {
  const { github, model, repo, issue } = await underPolicy();
  model.script = acting(tool("open_issue", { title: "Slow", body: "Very.", labels: ["bug"], confidence: 1 }));
  github.fail(/GET .*labels$/, { status: 502, times: 3 });
  await issue.comment("@heddle file it");
  await eventually(() => issue.answers).toEqual([expect.stringContaining("Told: Opened an issue")]);
  expect(repo.items.map(({ title }) => title)).toEqual([issue.title, "Slow"]);
});
