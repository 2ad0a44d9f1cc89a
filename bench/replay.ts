// npm run bench:replay -- [EVENTS]: how long `heddle policy test` takes to replay a draft of 25 rules.
import { stringify } from "yaml";
import { connect } from "../core/database/client.ts";
import { migrate } from "../core/database/migrate.ts";
import { createLog } from "../core/logs/log.ts";
import { replay } from "../core/policy/replay.ts";
import { parsePolicy } from "../policies/schema.ts";
import { startScratchPostgres } from "../scripts/scratch-postgres.ts";

const count = Number(process.argv[2] ?? 100_000);

/** Most Events match none of these, and so are tried against them all. */
const rules = [0, 1, 2, 3, 4].flatMap((n) => [
  { name: `place-${n}`, when: { place: `github:acme/repo-${n}`, event: "ci" }, do: "ignore" },
  { name: `label-${n}`, when: { label: [`area/${n}*`, "wontfix"] }, do: "ignore" },
  { name: `path-${n}`, when: { event: "revision", path: `src/part${n}/**/*.ts` }, do: "start", role: "reviewer" },
  { name: `words-${n}`, when: { text: `regression ${n}` }, do: "candidate", guidance: "Help." },
  {
    name: `expression-${n}`,
    when: { text: `/\\b(crash|panic)(ed|es)? in v${n}\\.\\d+/i` },
    do: "candidate",
    guidance: "Help.",
  },
]);
const draft = parsePolicy(stringify({ rules: [...rules, { name: "requests", do: "requests" }] }));

const postgres = await startScratchPostgres();
await migrate(postgres.url);
const db = connect(postgres.url, createLog("error", String));
try {
  await db.$executeRaw`
    INSERT INTO "Place" (id, channel, name, visibility, address, "asOf") VALUES ('p', 'github', 'acme/api', 'public', '{}', now())`;
  await db.$executeRaw`
    INSERT INTO "Thread" (id, key, "placeId", kind, title, address) SELECT n, n, 'p', 'issue', '', '{}' FROM generate_series(0, 4999) n`;
  await db.$executeRaw`
    INSERT INTO "Event" (id, key, channel, "threadId", kind, actor, "actorName", "actorKind", text, addressed, details,
      "sentAt", outcome, rule, facts)
    SELECT n, n, 'github', n % 5000, 'message', 'github:u', 'u', 'person',
      repeat('Seen on build ' || md5(n::text) || ' after the last deploy. ', 1 + n % 8)
        || CASE WHEN n % 50 = 0 THEN 'It crashed in v3.' || n % 9 ELSE '' END,
      false, '{}', now(), 'ignore', 'chatter',
      jsonb_build_object('channel', 'github', 'place', ARRAY['github:acme/repo-' || n % 40, 'github:' || n % 40],
        'actor', ARRAY['github:user' || n % 300], 'thread', 'issue', 'given', CASE WHEN n % 300 < 100 THEN 'trusted' END,
        'event', (ARRAY['message', 'message', 'message', 'message', 'ci', 'revision', 'opened'])[1 + n % 7],
        'labels', ARRAY['bug', 'area/' || n % 97], 'paths', ARRAY['src/part' || n % 30 || '/a/b.ts', 'README.md'],
        'isBot', false, 'addressed', n % 23 = 0, 'recentReplies', 0, 'reviewRounds', 0, 'strangerSessionsToday', 0)
    FROM generate_series(1, ${count}::int) n`;
  await db.$executeRaw`ANALYZE`;

  const began = performance.now();
  const { events, changed } = await replay(db, draft, { limit: count });
  console.log(
    `Replayed ${events} Events in ${((performance.now() - began) / 1000).toFixed(1)} s; ${changed} would change.`,
  );
} finally {
  await db.$disconnect();
  await postgres.stop();
}
