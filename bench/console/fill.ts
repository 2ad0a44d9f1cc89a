import type { Db } from "../../core/database/client.ts";
import { indexSources } from "../../features/recall/sources.ts";
import { createWriter } from "../recall-text.ts";

export const DAYS = 180;
const PLACES = 200;
const TEXTS = 1000;

/** The nth id of a kind. Like real ones, they are in no order. */
const ID_OF = `CREATE FUNCTION bench_id(prefix text, n int) RETURNS text LANGUAGE sql IMMUTABLE
  RETURN prefix || '_' || left(md5(n::text), 13)`;

/**
 * For every 100 Events: 10 Threads, 25 Turns, 5 Sessions, 135 Steps, 40 model calls, 55 Effects and 50 entries in the
 * audit record. A tenth of the Places are public. The first has a fifth of all Threads, and the last only old ones.
 */
function statements(events: number): string[] {
  const at = (n: string) => `now() - interval '${DAYS} days' * (1 - (${n})::float8 / ${events})`;
  const every = (step: number) => `FROM generate_series(0, ${events - 1}, ${step}) AS n`;
  const id = (prefix: string, n = "n") => `bench_id('${prefix}', ${n})`;
  const thread = id("thr", "n / 10 * 10");
  const placed = (step: number) =>
    `${every(step)} JOIN "Thread" thread ON thread.id = ${thread} JOIN "Place" place ON place.id = thread."placeId" ORDER BY n`;
  const text = `(SELECT text FROM bench_text WHERE bench_text.at = n % 997)`;
  const audience = `place.id, place.visibility, false`;
  const isAsked = `n % 4 = 0`;
  const answer = `jsonb_build_object('kind', 'answer', 'tokens', 2100, 'durationMs', 900,
    'answer', jsonb_build_object('text', ${text}, 'calls', '[]'::jsonb, 'cutOff', false))`;
  const step = `CASE WHEN index < 2 OR index % 2 = 1 THEN jsonb_build_object('kind', 'input', 'text', ${text}) ELSE ${answer} END`;
  const call = `'test', 2000, 0, 100, 900, 1500, ${at("n")}`;
  return [
    `INSERT INTO "Place" (id, channel, name, "hasUniqueName", visibility, address, "asOf")
     SELECT 'p' || n, (ARRAY['github', 'slack'])[n % 2 + 1], (ARRAY['acme/repo-', '#chat-'])[n % 2 + 1] || n, true,
       (CASE WHEN n % 10 = 2 THEN 'public' WHEN n % 4 = 1 THEN 'team' ELSE 'restricted' END)::"Visibility", '{}', now()
     FROM generate_series(0, ${PLACES - 1}) AS n`,
    `INSERT INTO "Thread" (id, key, "placeId", kind, number, title, address, "createdAt")
     SELECT ${id("thr")}, 't' || n, 'p' || CASE WHEN n < 500 THEN ${PLACES - 1} WHEN hashint4(n) % 5 = 0 THEN 0
       ELSE abs(hashint4(n + 1)) % ${PLACES - 1} END, 'issue', n / 10 + 1, left(${text}, 60), '{}', ${at("n")} ${every(10)}`,
    `INSERT INTO "Event" (id, key, channel, "threadId", kind, actor, "actorName", "actorKind", text, addressed, url,
       details, "sentAt", "receivedAt", outcome, rule)
     SELECT ${id("evt")}, 'e' || n, 'github', ${thread},
       (CASE WHEN n % 10 = 3 THEN 'ci' WHEN n % 9973 = 7 THEN 'reopened' ELSE 'message' END)::"EventKind",
       'github:person' || n % 300, 'person' || n % 300, (CASE WHEN n % 4 = 1 THEN 'self' ELSE 'person' END)::"ActorKind",
       ${text}, ${isAsked}, 'https://github.example/' || n, '{}', ${at("n")}, ${at("n")},
       (CASE WHEN ${isAsked} THEN 'request' WHEN n % 9974 = 2 THEN 'command' ELSE 'ignore' END)::"Outcome",
       CASE WHEN ${isAsked} THEN 'requests' WHEN n % 4 = 1 THEN 'own-message' ELSE 'chatter' END ${every(1)}`,
    `INSERT INTO "Turn" (id, "threadId", "eventId", requester, trust, "createdAt", "endedAt")
     SELECT ${id("trn")}, ${thread}, ${id("evt")}, 'github:person' || n % 300, 'trusted', ${at("n")}, ${at("n")} ${every(4)}`,
    `INSERT INTO "InboxItem" ("inboxId", "eventId", kind, "readBy")
     SELECT ${thread}, ${id("evt")}, 'request', ${id("trn")} ${every(4)}`,
    `INSERT INTO "Session" (id, "rootId", role, "roleVersion", brief, "threadId", "eventId", requester, trust,
       "placeId", visibility, "hasOutsiders", state, "waitingFor", result, "createdAt", "updatedAt")
     SELECT ${id("ses")}, ${id("ses")}, CASE WHEN n % 9980 = 0 THEN 'scheduler' ELSE 'assistant' END, 1, ${text}, thread.id,
       ${id("evt")}, 'github:person' || n % 300, 'trusted', ${audience},
       (CASE WHEN n > ${events - 400} THEN 'waiting' WHEN n % 660 = 0 THEN 'failed' ELSE 'done' END)::"SessionState",
       CASE WHEN n > ${events - 400} THEN 'person' END, ${text}, ${at("n")}, ${at("n + 3")} ${placed(20)}`,
    `INSERT INTO "Step" ("journalId", index, data, "createdAt")
     SELECT ${id("trn")}, index, ${step}, ${at("n")} ${every(4)}, generate_series(0, 2) AS index
     UNION ALL SELECT ${id("ses")}, index, ${step}, ${at("n")} ${every(20)}, generate_series(0, 11) AS index`,
    `INSERT INTO "ModelCall" (id, "journalId", "eventId", tier, model, "inputTokens", "cachedTokens", "outputTokens",
       "durationMs", "microUsd", "createdAt")
     SELECT ${id("mdl", "n + k")}, CASE k WHEN 0 THEN ${id("trn")} ELSE ${id("ses")} END, ${id("evt")}, 'strong', ${call}
     ${every(4)}, generate_series(0, CASE n % 20 WHEN 0 THEN 3 ELSE 0 END) AS k`,
    `INSERT INTO "Effect" (id, "threadId", "eventId", "journalId", content, "madeBy", state, error, "createdAt")
     SELECT ${id("eff", "n + k")}, ${thread}, ${id("evt")}, CASE k WHEN 1 THEN ${id("trn")} WHEN 2 THEN ${id("ses")} END,
       jsonb_build_object('kind', CASE k WHEN 0 THEN 'reaction' ELSE 'message' END, 'text', ${text}), '{}',
       (CASE n % 2000 WHEN 0 THEN 'failed' ELSE 'sent' END)::"EffectState", CASE n % 2000 WHEN 0 THEN 'It is locked' END,
       ${at("n")} + k * interval '2 s' ${every(4)}, generate_series(0, CASE n % 20 WHEN 0 THEN 2 ELSE 1 END) AS k`,
    `INSERT INTO "Memory" (id, kind, topic, text, importance, author, sources, links, "placeId", visibility,
       "hasOutsiders", "threadId", "validFrom")
     SELECT ${id("mem")}, 'fact', '', ${text}, 3, 'person', ARRAY[${id("evt")}], '{}', ${audience}, thread.id, ${at("n")} ${placed(200)}`,
    `INSERT INTO "Artifact" (id, name, text, "sessionId", "placeId", visibility, "hasOutsiders", "createdAt")
     SELECT ${id("art")}, 'read_check_log', repeat(${text}, 300), ${id("ses")}, ${audience}, ${at("n")} ${placed(200)}`,
    `INSERT INTO "Finding" (id, "reviewId", "threadId", "placeId", severity, title, body, path, line, site, fate, "createdAt")
     SELECT ${id("fnd")}, ${id("ses")}, thread.id, place.id, 'medium', thread.title, ${text}, 'src/run.ts', 7, '{}',
       (enum_range(NULL::"Fate"))[n / 40 % 4 + 1], ${at("n")} ${placed(40)}`,
    `INSERT INTO "Approval" (id, "sessionId", tool, args, shown, hash, reason, "adminsDecide", state, "expiresAt", "createdAt")
     SELECT ${id("apr")}, ${id("ses")}, 'close_issue', '{}', 'Close it', '', 'the policy says so', true,
       (CASE WHEN n > ${events - 1000} THEN 'pending' ELSE 'used' END)::"ApprovalState", now() + interval '1 day', ${at("n")} ${every(200)}`,
    `INSERT INTO "Task" (id, title, requester, state, sources, "placeId", visibility, "hasOutsiders", "createdAt", "updatedAt")
     SELECT ${id("tsk")}, thread.title, 'github:person1', (CASE WHEN n > ${events - 20_000} THEN 'open' ELSE 'done' END)::"TaskState",
       '{}', ${audience}, ${at("n")}, ${at("n")} ${placed(200)}`,
    `INSERT INTO "Schedule" (id, kind, text, cron, "timeZone", creator, "eventId", "threadId", "placeId", visibility,
       "hasOutsiders", "nextAt", "createdAt")
     SELECT ${id("sch")}, 'reminder', thread.title, '0 9 * * 1', 'UTC', 'github:person1', ${id("evt")}, thread.id, ${audience},
       CASE WHEN n > ${events - 100_000} THEN now() + interval '1 day' END, ${at("n")} ${placed(1000)}`,
    `INSERT INTO "Alert" (id, key, title, evidence, state, "updatedAt")
     SELECT ${id("alr")}, n, 'A Session failed', ${text},
       (CASE WHEN n >= ${events - 3000} THEN 'open' ELSE 'closed' END)::"AlertState", ${at("n")} ${every(1000)}`,
    `INSERT INTO "AuditEntry" (seq, at, record, previous, key, hash, signature)
     SELECT n / 2 + 1, ${at("n")}, jsonb_build_object('kind', 'tool_call', 'action', 'read_file', 'outcome', 'done',
       'subject', ${id("ses", "n / 20 * 20")}, 'actor', 'github:person' || n % 300), '', '', '', '' ${every(2)}`,
    `INSERT INTO "Spend" (budget, period, tokens, "microUsd", "reservedTokens", "reservedMicroUsd")
     SELECT budget, to_char(now() - day * interval '1 day', 'YYYY-MM-DD'), 100000, 250000, 0, 0
     FROM generate_series(0, ${DAYS}) AS day, (SELECT 'place ' || id FROM "Place" UNION SELECT 'total') AS whose (budget)
     UNION ALL SELECT 'session ' || id, '', 6000, 4500, 0, 0 FROM "Session"`,
  ];
}

const indexing = (how: "ENABLE" | "DISABLE") => [
  `ALTER TABLE "Event" ${how} TRIGGER index_added`,
  `ALTER TABLE "Session" ${how} TRIGGER index_changed`,
];

/** Only the Memories are indexed for recall, whose speed has a benchmark of its own. */
export async function fill(db: Db, events: number): Promise<void> {
  const writer = createWriter(1);
  const texts = Array.from({ length: TEXTS }, (_, n) => writer.message(n));
  await db.$executeRawUnsafe(ID_OF);
  await db.$executeRaw`CREATE TABLE bench_text (at int PRIMARY KEY, text text)`;
  await db.$executeRaw`INSERT INTO bench_text SELECT at - 1, text FROM unnest(${texts}::text[]) WITH ORDINALITY AS given (text, at)`;
  for (const statement of [...indexing("DISABLE"), ...statements(events), ...indexing("ENABLE")])
    await db.$executeRawUnsafe(statement);
  const memories = await db.memory.findMany();
  await indexSources(
    db,
    memories.map(({ id, text, placeId, visibility, validFrom: at }) => ({
      id,
      kind: "memory",
      text,
      placeId,
      visibility,
      at,
    })),
  );
  // As autovacuum would have, over those months.
  await db.$executeRaw`VACUUM ANALYZE`;
}
