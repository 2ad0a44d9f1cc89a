import { expect, test } from "vitest";
import { clientOf, startApi } from "../support/api.ts";
import { delegating, eventually } from "../support/heddle.ts";

test("every route needs a token and its scope, and a token is kept hashed until it is revoked", async () => {
  const { url, admin, withToken, db, services } = await startApi();
  const [chat, read] = [await withToken({ name: "ci" }), await withToken({ name: "board", scopes: ["read"] })];
  const { paths } = await chat("GET /openapi.json");
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { security }]) => ({
      line: `${method.toUpperCase()} ${path.replace(/\{\w+\}/g, "1")}`,
      scope: security[0].token[0],
    })),
  );
  expect(operations).toContainEqual({ line: "PUT /policy", scope: "admin" });
  expect(operations.filter(({ line, scope }) => scope === "read" && !line.startsWith("GET"))).toEqual([]);
  for (const line of [...operations.map((each) => each.line), "GET /openapi.json", "GET /nothing"])
    expect([line, (await clientOf(url, "hdl_unknown")(line)).status]).toEqual([line, 401]);
  for (const { line, scope } of operations) {
    expect([line, (await chat(line)).status === 403]).toEqual([line, scope !== "chat"]);
    expect([line, (await read(line)).status === 403]).toEqual([line, scope !== "read"]);
  }
  expect((await fetch(`${url}/api/v1/sessions`)).status).toBe(401);

  expect(JSON.stringify([await db.apiToken.findMany(), await admin("GET /tokens")])).not.toContain(chat.token.slice(4));
  expect(services.redact(`use ${chat.token}.`)).toBe("use [redacted].");
  expect((await admin("POST /tokens", { name: "ci" })).status).toBe(409);
  expect((await admin("POST /tokens", { name: "admin" })).status).toBe(400);

  const { id } = await chat.ask("hello");
  const stream = await chat.follow(id);
  await admin("DELETE /tokens/ci");
  expect((await chat("GET /sessions")).status).toBe(401);
  await (await withToken({ name: "ci" })).ask("the same name has the same Threads", id);
  await stream.ended;
  expect(stream.replies()).not.toContain("2 An answer.");
  await eventually(async () =>
    (await db.auditEntry.findMany({ orderBy: { seq: "asc" } })).map(({ record }) => record),
  ).toContainEqual({
    kind: "setting",
    action: "token",
    subject: "ci",
    outcome: "revoked",
    actor: "api:admin",
  });
});

test("a token sees only its own Threads, and its rights come from neither `author` nor another's", async () => {
  const { admin, withToken, model, db, github, idle } = await startApi();
  model.script = delegating(() => "The quokka is fine.");
  const [one, other, bo, boAsAdmin, ops] = await Promise.all(
    [
      { name: "one" },
      { name: "other" },
      { name: "laptop", person: "github:Bo" },
      { name: "desk", person: "github:bo", scopes: ["admin"] },
      { name: "ops", scopes: ["admin"] },
    ].map(withToken),
  );
  await (await github.repo().issue()).comment("@heddle how is the quokka?", { by: "ada" });
  const { threadId } = await one("POST /messages", { text: "And my quokka?", author: "github:ada" });
  await Promise.all([one.settled(threadId), bo.ask("hello"), ops.ask("hello"), admin.ask("hello")]);
  await idle();

  const sessions = await db.session.findMany({ where: { place: { channel: "api" } }, include: { place: true } });
  expect(
    sessions.map(({ requester, trust, place }) => [requester, trust, place.owner, place.visibility]).sort(),
  ).toEqual([
    ["api:admin", "admin", null, "restricted"],
    ["api:one", "trusted", null, "restricted"],
    ["api:ops", "admin", null, "restricted"],
    ["github:bo", "trusted", "github:bo", "restricted"],
  ]);
  const [session, ...rest] = (await one("GET /sessions")).sessions;
  expect([session.threadId, rest]).toEqual([threadId, []]);
  expect((await admin("GET /sessions")).sessions).toHaveLength(5);
  expect((await boAsAdmin("GET /threads?own=true")).threads).toEqual((await bo("GET /threads")).threads);
  const found = (await one("GET /recall?q=quokka")).results;
  expect(new Set(found.map((hit) => hit.threadId))).toEqual(new Set([threadId]));

  expect(await other("GET /threads")).toMatchObject({ threads: [] });
  expect(await other(`GET /sessions?threadId=${threadId}`)).toMatchObject({ sessions: [] });
  expect(await other("GET /recall?q=quokka")).toMatchObject({ results: [] });
  for (const line of [
    ...["", "/events", "/replies", "/stream"].map((tail) => `GET /threads/${threadId}${tail}`),
    `GET /sessions/${session.id}`,
    `POST /sessions/${session.id}/stop`,
    `GET /recall?q=quokka&within=${threadId}`,
  ])
    expect([line, (await other(line)).status]).toEqual([line, 404]);
  expect((await other("POST /messages", { text: "hi", threadId })).status).toBe(404);
  expect((await admin("POST /messages", { text: "hi", threadId })).status).toBe(403);

  const issue = await db.thread.findFirst({ where: { kind: "issue" } });
  expect((await admin(`GET /threads/${issue.id}`)).replies).toMatchObject([{ text: "The quokka is fine." }]);
  await admin("DELETE /tokens/ops");
  expect(await db.account.count({ where: { trust: "admin" } })).toBe(0);
});
